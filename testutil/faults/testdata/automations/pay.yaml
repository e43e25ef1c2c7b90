name: Pay
inputs: [{name: task}, {name: amount, type: number}]
steps:
  - id: charge
    action: http
    with:
      url: "{{ secrets.TARGET }}/charge"
      method: POST
      json: {task: "{{ inputs.task }}", amount: "{{ inputs.amount }}", run: "{{ run.id }}", node: "{{ secrets.NODE }}"}
report: Finished with amount {{ inputs.amount }}.
