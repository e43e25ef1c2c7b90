package fill_test

import (
	"cmp"
	"testing"

	"hubbub/agent/fill"
	"hubbub/hub/input"
)

func TestRedactMasksOnlyWhatIsGivenForASecret(t *testing.T) {
	for text, want := range map[string]string{
		"reset password=a=b,c! host=db-1":        "reset password=•••••• host=db-1",
		"reset PASSWORD = “two words” on db-1":   "reset PASSWORD = •••••• on db-1",
		`reset password="never closed`:           "reset password=••••••",
		"reset db-1 with password hunter2!":      "reset db-1 with password ••••••",
		"reset db-1, the password is swordfish":  "reset db-1, the password is ••••••",
		"reset the password for db-1":            "",
		"reset the password on host db-1 please": "",
		"reset my password please":               "",
		"reset password host=db-1":               "",
		"run reset-password host=db-1 password=": "",
	} {
		request := fill.Request{Text: text, Known: "reset-password", Inputs: []input.Spec{{Name: "host"}, {Name: "password", Secret: true}}}
		if got := fill.Redact(request); got != cmp.Or(want, text) {
			t.Errorf("%q became %q", text, got)
		}
		if found := fill.Sentence(request); found.Values["password"] != nil {
			t.Errorf("%q gave the secret a value", text)
		}
	}
}
