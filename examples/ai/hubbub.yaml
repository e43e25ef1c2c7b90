# The config for the automations beside it: hubbub check --config examples/ai/hubbub.yaml
#
# Every value is a placeholder. Real tokens come from the environment, as in apiKey: ${OPENAI_KEY}.

slack:
  botToken: xoxb-placeholder
  appToken: xapp-placeholder

groups:
  admins: [ben@example.com, cy@example.com]

providers:
  main: {type: openai, apiKey: placeholder-key}

# A step that names no provider and no model uses these.
assistant: {provider: main, model: MODEL}
