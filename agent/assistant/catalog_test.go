package assistant_test

import (
	"fmt"
	"testing"

	"hubbub/testutil/harness"
)

// calling returns the steps of an automation that sends its inputs to the target.
func calling(path string) string {
	return fmt.Sprintf("\nsteps: [{id: call, action: http, with: {url: 'http://target.test/%s', json: '{{ inputs }}'}}]\n", path)
}

var automations = map[string]string{
	"sales-report": `
name: Monthly Sales Report
description: Builds the sales report for one month and emails it.
workspace: finance
tags: [sales, revenue]
risk: write
inputs:
  - {name: month, type: month, description: The month to report on}
  - {name: recipient, type: email, default: finance@example.com}
confirm: for {{ inputs.month }} and email it to {{ inputs.recipient }}
report: The report was emailed to {{ inputs.recipient }}.` + calling("report"),
	"db-backup":    "name: Database Backup\ndescription: Dumps the main database.\nworkspace: infra\nrisk: write" + calling("db"),
	"files-backup": "name: File Backup\ndescription: Archives the shared drive.\nworkspace: infra\nrisk: write" + calling("files"),
	"disk-usage": `
name: Disk Usage
description: Shows how full a host's disks are.
workspace: infra
risk: read
inputs: [{name: host, default: web-1}]` + calling("disk"),
	"notify":      "name: Notify\ndescription: Tells the on-call channel.\nrisk: write\ninputs: [{name: text}]" + calling("notify"),
	"payroll":     "name: Payroll Export\ndescription: Exports salaries.\nrisk: read\nallow: [cy]" + calling("payroll"),
	"stop-server": "name: Stop Server\ndescription: Shuts a server down.\nrisk: write" + calling("halt"),
	"maintenance": `
name: Plan Maintenance
description: Books a maintenance window.
risk: write
inputs:
  - {name: day, type: date}
  - {name: region, type: choice, options: [eu, us]}
  - {name: announce, type: boolean}` + calling("window"),
	"count-lines": `
name: Count Lines
description: Counts the lines of a file.
risk: read
inputs: [{name: document, type: file}]
steps: [{id: count, action: shell, with: {run: 'grep -c "" "$FILE"', env: {FILE: "{{ inputs.document }}"}}}]
report: It has {{ steps.count.output.stdout }} lines.`,
	"crm-sync": `
name: CRM Sync
description: Copies customers to the CRM.
owner: dan
risk: write
steps:
  - {id: export, name: Export customers, action: http, with: {url: "http://target.test/export"}}
  - {id: settle, name: Let it settle, action: wait, with: {for: 10m}}
  - {id: upload, name: Upload to the CRM, action: http, with: {url: "http://target.test/upload"}}
report: The customers are in sync.`,
}

var (
	plain     = harness.Setup{Automations: automations}
	withModel = harness.Setup{Automations: automations, Model: true}
)

// everywhere plays a conversation on each platform, and then with a model that
// has nothing scripted and so must not be asked. The day is 1 January 2000.
func everywhere(t *testing.T, test func(*testing.T, *harness.Chat)) {
	harness.OnEachPlatform(t, plain, test)
	t.Run("with a model", func(t *testing.T) { harness.Run(t, withModel, test, harness.Slack) })
}

// inOtherWords plays a conversation everywhere for the first wording, and on one platform for the rest.
func inOtherWords(t *testing.T, wordings []string, test func(c *harness.Chat, text string)) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) { test(c, wordings[0]) })
	for _, text := range wordings[1:] {
		t.Run(text, func(t *testing.T) {
			harness.Run(t, plain, func(_ *testing.T, c *harness.Chat) { test(c, text) }, harness.Web)
		})
	}
}
