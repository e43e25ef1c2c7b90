# A failure, and Retry. The sample backup starts with a half-written file, as an
# interrupted copy would leave. Delete _scratch/backup to see it fail again.
name: Back Up Documents
description: Copies new documents to the backup folder and verifies every copy. The documents are sample data in _scratch.
tags: [backup, documents]
examples: [make a backup]
owner: admins  # a failure report says whom to ask
risk: write

steps:
  - id: sample
    name: Write sample documents
    action: shell
    with:
      run: |
        mkdir -p _scratch/documents && cd _scratch || exit
        for name in contracts invoices minutes; do echo "The $name of the year." > "documents/$name.txt"; done
        [ -d backup ] || { mkdir backup && printf 'The inv' > backup/invoices.txt; }

  # Retry goes on from the step that failed: the one above does not run again.
  - id: copy
    name: Copy and verify
    action: shell
    with:
      dir: _scratch/documents
      # Any exit code but 0 fails the step, and what it wrote to stderr is reported.
      run: |
        for file in *; do
          [ -e "../backup/$file" ] || cp "$file" ../backup/ || exit
          if ! cmp -s "$file" "../backup/$file"; then
            rm "../backup/$file"
            echo "The copy of $file was damaged, so it was removed. A retry will copy it afresh." >&2
            exit 1
          fi
        done
        set -- *; echo "$#"

report: All {{ steps.copy.output.stdout }} documents are backed up, and every copy matches its original.
