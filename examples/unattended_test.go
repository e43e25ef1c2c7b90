package examples_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

// alert posts what Alertmanager does, with the fields of version 4 of its payload.
func alert(c *harness.Chat, key, name, status string) harness.Reply {
	defer c.Settle()
	return c.Request(http.MethodPost, "/hooks/announce-alert", fmt.Sprintf(`{
		"version": "4", "receiver": "hubbub", "status": %[2]q, "groupKey": "{}:{alertname=\"%[1]s\"}",
		"groupLabels": {"alertname": %[1]q}, "commonLabels": {"alertname": %[1]q}, "commonAnnotations": {"summary": "Look at db-1."},
		"alerts": [{"status": %[2]q, "labels": {"alertname": %[1]q}, "startsAt": "2000-01-01T00:00:00Z"}]
	}`, name, status), "Authorization", "Bearer "+key, "Content-Type", "application/json")
}

func TestEachAlertGroupHasOneThread(t *testing.T) {
	operate(t, "announce-alert", func(t *testing.T, c *harness.Chat) {
		const query = "/api/v1/query?query=up+%3D%3D+0"
		alert(c, "a-wrong-key", "DiskFull", "firing").Want(http.StatusUnauthorized)
		c.WantSilence()

		disk, latency := c.In(""), c.In("")
		c.Target.Next(harness.Answer(http.StatusOK, `{"data": {"result": [{}, {}]}}`), harness.Answer(http.StatusBadGateway, ""))
		alert(c, harness.Secret, "DiskFull", "firing").Want(http.StatusAccepted)
		disk.Want("Announce Alert", "DiskFull")
		disk.Want("DiskFull is firing. Look at db-1. Targets down: 2.")
		alert(c, harness.Secret, "HighLatency", "firing").Want(http.StatusAccepted)
		latency.Want("Announce Alert", "HighLatency")
		latency.Want("HighLatency is firing.")
		if disk.Thread == latency.Thread {
			t.Error("two groups share a thread")
		}

		c.Crash()
		alert(c, harness.Secret, "DiskFull", "resolved").Want(http.StatusAccepted)
		disk.Want("Announce Alert", "resolved")
		disk.Want("DiskFull is resolved.")
		c.Target.WantCalls(query, query)
	})
}

func TestTheNightlyCheckSpeaksOnlyOnFailure(t *testing.T) {
	// The certificate is the name of its host, and has expired if the file names it.
	openssl := standIn(t, "openssl", `case $1 in s_client) echo "$5" ;; x509) [ "$(cat)" != "$(cat "$0.log.expired")" ] ;; esac`)
	expire := func(host string) { must(t, os.WriteFile(openssl.log+".expired", []byte(host), 0o600)) }
	expire("")
	operate(t, "check-certificates", func(_ *testing.T, c *harness.Chat) {
		c.Wait(4 * time.Hour)
		c.WantSilence()
		c.API("ben", "GET "+c.LastRun().Path(), "").Want(http.StatusOK, "All 2 certificates are good")

		expire("api.example.com")
		c.Wait(24 * time.Hour)
		c.Want("The certificate of api.example.com expires within 14 days")

		expire("")
		c.Say("ana", "are any certificates about to expire?")
		c.Want("All 2 certificates are good")
	})
}

func TestTheMonthlyReportAttachesItsCSV(t *testing.T) {
	const csv = "team,cost\nsearch,1200\n"
	psql := standIn(t, "psql", `for last; do :; done; grep -q "FROM costs" && printf '`+csv+`' >"$last"`)
	operate(t, "report-cloud-costs", func(t *testing.T, c *harness.Chat) {
		mail := serveMail(t, c)
		c.Wait(10 * time.Hour) // the clock starts on 1 January 2000
		psql.wantCalls("month=1999-12")
		c.Want("Report Cloud Costs", "December 1999")
		c.Want("The cloud costs for 1999-12, by team.")
		c.Want("emailed to finance@example.com")
		if files := c.Files(); len(files) != 1 || files[0].Name != "costs-1999-12.csv" || string(files[0].Content) != csv {
			t.Errorf("the thread has the files %s, want the CSV", files)
		}
		if len(mail) != 1 {
			t.Fatalf("%d emails were sent, want one", len(mail))
		}
		message := <-mail
		for _, part := range []string{"To: <finance@example.com>", "Cloud costs for 1999-12", "costs-1999-12.csv", base64.StdEncoding.EncodeToString([]byte(csv))} {
			if !strings.Contains(message, part) {
				t.Errorf("the email lacks %q:\n%s", part, message)
			}
		}
	})
}
