# An input, a confirmation, and a file posted to the thread.
name: Monthly Sales Report
description: Totals one month of sales by region and posts them as a CSV file. The orders are sample data.
tags: [sales, revenue]
examples: [build the sales report for March, send me the sales numbers]
owner: admins
risk: write  # the requester confirms it first

inputs:
  # "March", "last month" and "2026-03" all reach the steps in the form 2026-03.
  - {name: month, type: month, description: The month to report on}
confirm: for {{ inputs.month }} and post it here

steps:
  - id: export
    name: Export the orders
    action: shell
    with:
      dir: "{{ run.dir }}"  # a folder for this run alone
      env: {MONTH: "{{ inputs.month }}"}  # values go in through env, so they never run as code
      run: |
        awk 'BEGIN {
          split(ENVIRON["MONTH"], part, "-"); srand(part[1] * 12 + part[2])
          split("North South East West", region, " ")
          for (n = 200 + int(rand() * 100); n > 0; n--)
            printf "%s,%d\n", region[1 + int(rand() * 4)], 20 + rand() * 480
        }' > orders.csv

  - id: total
    name: Total them by region
    action: shell
    with:
      dir: "{{ run.dir }}"
      env: {REPORT: "sales-{{ inputs.month }}.csv"}
      run: |
        set -e
        echo region,orders,revenue > "$REPORT"
        awk -F, '{ n[$1]++; sum[$1] += $2 } END { for (r in n) print r "," n[r] "," sum[r] }' orders.csv | sort >> "$REPORT"
        awk -F, '{ sum += $2 } END { printf "%d orders brought in $%d", NR, sum }' orders.csv

  - id: post
    name: Post the report
    action: chat.post
    with:
      text: Here are the sales by region for {{ inputs.month }}.
      files: ["sales-{{ inputs.month }}.csv"]  # from run.dir

report: In {{ inputs.month }}, {{ steps.total.output.stdout }}.
