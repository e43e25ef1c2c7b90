# An approval in the middle of a run, so that the approver sees a dry run first.
name: Clean Up Old Logs
description: Deletes all but the newest log files, after showing which would go. The logs are sample data in _scratch.
tags: [logs, cleanup]
examples: [delete old log files, prune the logs]
owner: admins
risk: destructive

inputs:
  - {name: keep, type: number, min: 1, max: 9, default: 3, description: How many of the newest logs to keep}

steps:
  - id: sample
    name: Write sample logs
    action: shell
    with:
      run: |
        mkdir -p _scratch/logs && cd _scratch/logs || exit
        for n in 01 02 03 04 05 06 07 08 09 10; do echo "day $n: all is well" > "app-$n.log"; done

  - id: plan
    name: List what would go
    action: shell
    with:
      dir: _scratch/logs
      env: {KEEP: "{{ inputs.keep }}"}
      run: ls -r app-*.log | awk 'NR > ENVIRON["KEEP"] + 0' | sort

  - id: delete
    name: Delete them
    action: shell
    # This stands for the approval at the start, so the steps above run without one.
    approval:
      reason: Deleted logs cannot be brought back
      show: "{{ steps.plan.output.stdout }}"
      edit: false
    with:
      dir: _scratch/logs
      stdin: "{{ steps.plan.output.stdout }}"  # exactly the list that was approved
      run: |
        count=0
        while read -r log || [ -n "$log" ]; do
          rm -f "./$log" || exit
          count=$((count + 1))
        done
        echo "$count"

report: Deleted {{ steps.delete.output.stdout }} of the logs, and kept the newest {{ inputs.keep }}.
