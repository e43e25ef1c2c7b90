name: Echo
risk: read
inputs: [{name: text}, {name: code, default: "0"}]
steps:
  - {id: say, action: shell, with: {run: 'echo "$T"; exit $C', env: {T: "{{ inputs.text }}", C: "{{ inputs.code }}"}}}
