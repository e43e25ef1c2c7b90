# The target never answers hang, so only a stop can end this.
name: Drain
inputs: [{name: task}, {name: amount, type: number}]
steps:
  - id: hang
    idempotent: true
    action: http
    with:
      url: "{{ secrets.TARGET }}/hang"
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
