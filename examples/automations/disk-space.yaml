# The smallest useful automation. The file's name, disk-space, is its id.
name: Disk Space
description: Shows how full the disk that holds the automations is.
tags: [disk, storage]
examples: [is the disk full, how much room is left]  # these help search to find it
owner: admins
risk: read  # it changes nothing, so it runs at once

steps:
  - id: measure
    name: Measure the disk
    action: shell
    with:
      # A step that prints JSON hands its fields on as output.json.
      run: |
        df -Pk . | awk 'NR == 2 {
          for (i = 5; i < NF && $i !~ /%$/; i++);  # the name of a disk may have spaces
          printf "{\"percent\": %d, \"free\": \"%.1f GiB\"}", $i, $(i - 1) / 1048576
        }'

report: The disk is {{ steps.measure.output.json.percent }}% full, with {{ steps.measure.output.json.free }} free.
