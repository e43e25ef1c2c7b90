package guardrails

import (
	"fmt"
	"regexp"
	"strings"
)

// Platform returns the "slack" of an account, channel or thread such as "slack:U1".
func Platform(address string) string {
	platform, _, _ := strings.Cut(address, ":")
	return platform
}

var channelForm = regexp.MustCompile(`^(slack:[A-Z0-9_]{2,}|(teams|web):[^\s#]+)$`)

// CheckChannel refuses a channel that is not named by platform and id. A name
// would not do: anyone can rename a channel, and a policy would stop applying.
func CheckChannel(channel string) error {
	if len(channel) > 400 || !channelForm.MatchString(channel) {
		return fmt.Errorf("%q is not a channel: give its platform and id, as in slack:C0123456789", channel)
	}
	return nil
}
