name: Deploy
inputs: [{name: task}, {name: amount, type: number}, {name: site}]
approval: {count: 2}
lock: "{{ inputs.site }}"
steps:
  - id: reserve
    idempotent: true
    action: http
    with:
      url: "{{ secrets.TARGET }}/reserve"
      method: POST
      json: {task: "{{ inputs.task }}", amount: "{{ inputs.amount }}", run: "{{ run.id }}", node: "{{ secrets.NODE }}"}
  - id: charge
    action: http
    with:
      url: "{{ secrets.TARGET }}/charge"
      method: POST
      json: {task: "{{ inputs.task }}", amount: "{{ inputs.amount }}", run: "{{ run.id }}", node: "{{ secrets.NODE }}"}
finally:
  - id: release
    idempotent: true
    action: http
    with:
      url: "{{ secrets.TARGET }}/release"
      method: POST
      json: {task: "{{ inputs.task }}", amount: "{{ inputs.amount }}", run: "{{ run.id }}", node: "{{ secrets.NODE }}"}
report: Finished with amount {{ inputs.amount }}.
