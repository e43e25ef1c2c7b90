name: Restart Web
inputs: [{name: host}]
lock: "{{ inputs.host }}"
steps:
  - {id: restart, action: shell, with: {run: 'echo "$HOST" >> ../ran', env: {HOST: "{{ inputs.host }}"}}}
report: Restarted {{ inputs.host }}.
