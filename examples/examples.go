// Package examples holds the automations that `hubbub demo` runs and `hubbub init`
// writes. They need only a POSIX shell and its utilities, and write nowhere but in
// _scratch beside themselves and in the run's own folder.
package examples

import "embed"

// Automations holds the folder "automations".
//
//go:embed automations/*.yaml
var Automations embed.FS

// Requests are things to ask for, one for each automation, the simplest first.
var Requests = []string{
	"How much disk space is left?",
	"Build the sales report for last month",
	"Restart the checkout service",
	"Clean up the old logs",
	"Sync the customer records",
	"Back up the documents",
}
