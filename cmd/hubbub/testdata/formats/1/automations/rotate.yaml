name: Rotate
inputs: [{name: password, secret: true}]
steps:
  - {id: plan, action: shell, with: {run: echo plan-7}}
  - {id: apply, approval: {}, action: shell, with: {run: 'echo ${#P}', env: {P: "{{ inputs.password }}"}}}
finally:
  - {id: tidy, action: shell, with: {run: "true"}}
report: Used a password of {{ steps.apply.output.stdout }} characters on {{ steps.plan.output.stdout }}.
