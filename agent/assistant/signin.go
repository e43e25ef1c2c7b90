package assistant

// signIn reports false if the message does not ask for the console.
func (t *turn) signIn() (done bool, err error) { return false, nil }
