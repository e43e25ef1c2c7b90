name: Mirror
inputs: [{name: task}, {name: amount, type: number}]
policies: [hasty]
steps:
  - id: copy
    idempotent: true
    action: http
    with:
      url: "{{ secrets.TARGET }}/copy"
      method: POST
      json: {task: "{{ inputs.task }}", amount: "{{ inputs.amount }}", run: "{{ run.id }}", node: "{{ secrets.NODE }}"}
report: Finished with amount {{ inputs.amount }}.
