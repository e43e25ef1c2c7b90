# hubbub's config. ${NAME} reads the environment, which is set in /etc/hubbub/env.
# `hubbub init DIR` writes a fuller example, with starter automations.

listen: 127.0.0.1:8080
store: /var/lib/hubbub/hubbub.db
automations: automations

# slack:
#   botToken: ${SLACK_BOT_TOKEN}
#   appToken: ${SLACK_APP_TOKEN}

groups:
  admins: []
