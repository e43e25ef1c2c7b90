# A slow run. While it goes, press Stop, or say "status", "pause" or "resume".
name: Sync Customer Records
description: Copies customer records to a mirror in two batches, which takes half a minute. The records are sample data.
tags: [customers, sync]
examples: [update the customer mirror]
owner: admins
risk: write

steps:
  - id: export
    name: Export the records
    action: shell
    with:
      dir: "{{ run.dir }}"
      run: awk 'BEGIN { for (n = 1; n <= 500; n++) print n ",customer" n "@example.com" }' > source.csv

  - id: first
    name: Copy the first batch
    action: shell
    with: {dir: "{{ run.dir }}", run: awk 'NR <= 250' source.csv > mirror.csv}

  # Unlike sleep in a script, a wait holds no process and survives a restart of hubbub.
  - {id: rest, name: Let the mirror catch up, action: wait, with: {for: 15s}}

  - id: second
    name: Copy the second batch
    action: shell
    with: {dir: "{{ run.dir }}", run: awk 'NR > 250' source.csv >> mirror.csv}

  - {id: settle, name: Let the mirror settle, action: wait, with: {for: 15s}}

  - id: compare
    name: Compare both sides
    action: shell
    with:
      dir: "{{ run.dir }}"
      run: cmp source.csv mirror.csv && awk 'END { print NR }' mirror.csv

report: All {{ steps.compare.output.stdout }} customer records are in the mirror, and match the source.
