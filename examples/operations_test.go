package examples_test

import (
	"net/http"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

// Its plan has changes for the network only, and apply reads the plan that was saved.
const terraformScript = `
for last; do :; done
case "$1 $2" in
*network\ plan) echo "1 added" >"${last#-out=}"; echo "Plan: 1 to add, 0 to destroy."; exit 2 ;;
*apply) echo "Apply complete! Resources: $(cat "$last")." ;;
esac`

func TestTerraformAppliesOnlyTheApprovedPlan(t *testing.T) {
	terraform := standIn(t, "terraform", terraformScript)
	operate(t, "apply-terraform", func(_ *testing.T, c *harness.Chat) {
		plan := func() harness.Message {
			c.Say("ana", "apply terraform for the network stack")
			c.Click("ana", c.Want("Apply Terraform", "network"), "Run")
			terraform.wantCalls("network init", "network plan")
			return c.Want("Approval needed", "Plan: 1 to add, 0 to destroy.")
		}
		c.Click("ben", plan(), "Reject")
		c.Want("rejected")
		terraform.wantCalls()

		card := plan()
		c.Crash()
		c.Click("ben", card, "Approve")
		c.Want("Apply complete! Resources: 1 added.")
		terraform.wantCalls("network apply")
	})
}

func TestTerraformAsksNobodyAboutAnEmptyPlan(t *testing.T) {
	terraform := standIn(t, "terraform", terraformScript)
	operate(t, "apply-terraform", func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "apply terraform for dns")
		c.Click("ana", c.Want("Apply Terraform", "dns"), "Run")
		c.Want("Nothing to change in dns.")
		terraform.wantCalls("dns init", "dns plan")
	})
}

func TestRestartPicksFromTheCluster(t *testing.T) {
	kubectl := standIn(t, "kubectl", `case "$2 $3" in "staging get") printf 'cart\nsearch\n' ;; *get) echo checkout ;; esac`)
	operate(t, "restart-deployment", func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "restart a deployment in staging")
		c.Click("ana", c.Want("The deployment to restart"), "search")
		question := c.Want("Restart Deployment", "staging", "search")
		kubectl.wantCalls("staging get deployments")
		c.Click("ana", question, "Run")
		c.Want("Restarted search in staging")
		kubectl.wantCalls("staging rollout restart deployment/search", "staging rollout status deployment/search")

		c.Say("ana", "restart the checkout deployment in production")
		c.Want("Approval needed", "production", "checkout")
		c.API("ana", "POST /runs", `{"automation": "restart-deployment", "inputs": {"namespace": "production", "deployment": "cart"}}`).
			Want(http.StatusBadRequest, "checkout")
		kubectl.wantCalls("production get deployments")
	})
}

const (
	pipelineStart = "/api/v4/projects/42/pipeline" + bearer + ` {"ref":"main"}`
	pipelinePoll  = "/api/v4/projects/42/pipelines/7001234" + bearer
)

// startPipeline returns the status message of a pipeline that will go through these states.
func startPipeline(c *harness.Chat, states ...string) harness.Message {
	for _, state := range append([]string{"created", "running"}, states...) {
		c.Target.Next(harness.Answer(http.StatusOK, `{"id": 7001234, "status": "`+state+`", "web_url": "http://target.test/p/7"}`))
	}
	c.Say("ana", "run the CI pipeline")
	c.Click("ana", c.Want("CI Pipeline", "main"), "Run")
	c.Wait(10 * time.Second)
	c.Target.WantCalls(pipelineStart, pipelinePoll)
	return c.Want("The pipeline is running.")
}

func TestAPipelineIsFollowedToItsEnd(t *testing.T) {
	for state, report := range map[string]string{"success": "The pipeline for main passed", "failed": "The pipeline ended as failed"} {
		t.Run(state, func(t *testing.T) {
			operate(t, "run-pipeline", func(_ *testing.T, c *harness.Chat) {
				status := startPipeline(c, "running", state)
				c.Crash()
				c.Wait(time.Minute)
				c.Want(report, "http://target.test/p/7")
				c.WantClosed(status)
				c.Target.WantCalls(pipelinePoll, pipelinePoll)
			})
		})
	}
}

func TestStopCancelsThePipeline(t *testing.T) {
	operate(t, "run-pipeline", func(_ *testing.T, c *harness.Chat) {
		c.Click("ana", startPipeline(c), "Stop")
		c.Want("stopped", "Cancel the pipeline")
		c.Wait(time.Hour)
		c.Target.WantCalls("/api/v4/projects/42/pipelines/7001234/cancel" + bearer)
	})
}

// wantMethod answers one call, which must use the method.
func wantMethod(t *testing.T, method string) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		if r.Method != method {
			t.Errorf("the target got a %s, want a %s", r.Method, method)
		}
	}
}

func TestAccessIsRevokedHoweverItEnds(t *testing.T) {
	const membership = "/groups/db-admins/members/ana@example.com" + bearer
	for name, end := range map[string]func(*harness.Chat, harness.Message){
		"after a crash": func(c *harness.Chat, _ harness.Message) {
			c.Crash()
			c.Wait(119 * time.Minute)
			c.Target.WantCalls()
			c.Wait(time.Minute)
			c.Want("Ana is no longer in db-admins")
		},
		"after a stop": func(c *harness.Chat, status harness.Message) {
			c.Target.Next(wantMethod(t, http.MethodDelete))
			c.Click("ana", status, "Stop")
			c.Want("stopped", "Revoke the access")
		},
		"after a crash while it is being revoked": func(c *harness.Chat, status harness.Message) {
			c.Target.Next(harness.Hang)
			c.Click("ana", status, "Stop")
			c.Target.WantCalls(membership)
			c.Crash()
			c.Wait(5 * time.Second)
			c.Want("stopped", "Revoke the access")
		},
	} {
		t.Run(name, func(t *testing.T) {
			operate(t, "grant-access", func(t *testing.T, c *harness.Chat) {
				c.Say("ana", `run grant-access group=db-admins reason="a stuck migration"`)
				card := c.Want("Approval needed", "a stuck migration")
				c.Target.WantCalls()
				c.Target.Next(wantMethod(t, http.MethodPut))
				c.Click("ben", card, "Approve")
				c.Wait(10 * time.Second)
				c.Want("You are in db-admins for two hours.")
				status := c.Want("Keep it for two hours")
				c.Target.WantCalls(membership)

				end(c, status)
				c.Target.WantCalls(membership)
			})
		})
	}
}

// The cluster runs v1.0.0 at first, and v6.6.6 never becomes ready.
const clusterScript = `
image=$(cat "$0.image" 2>/dev/null || echo checkout:v1.0.0)
case $3 in
get) echo "$image" ;;
set) echo "${6#*=}" >"$0.image" ;;
rollout) case $image in *v6.6.6) echo "error: timed out waiting for the condition" >&2; exit 1 ;; esac ;;
esac`

func askToDeploy(c *harness.Chat, version string) harness.Message {
	c.Say("ana", "deploy checkout "+version)
	return c.Want("Approval needed", "checkout", version)
}

func TestABadDeployIsRolledBack(t *testing.T) {
	kubectl := standIn(t, "kubectl", clusterScript)
	operate(t, "deploy-service", func(_ *testing.T, c *harness.Chat) {
		c.Click("ben", askToDeploy(c, "v1.1.0"), "Approve")
		c.Want("checkout v1.1.0 is live.")
		kubectl.wantCalls("get", "checkout:v1.1.0", "rollout status")

		c.Click("ben", askToDeploy(c, "v6.6.6"), "Approve")
		failure := c.Want("Roll out the new version", "timed out waiting", "Roll back")
		kubectl.wantCalls("get", "checkout:v6.6.6", "rollout status", "checkout:v1.1.0", "rollout status")
		c.WantButtons(failure) // after a rollback there is nothing to go on from
	})
}

func TestDeploysOfOneServiceTakeTurns(t *testing.T) {
	// The rollout is slow, so that two deploys without a lock would overlap.
	kubectl := standIn(t, "kubectl", `[ "$3" != rollout ] || sleep 0.1`+clusterScript)
	harness.Run(t, operation(t, "deploy-service"), func(_ *testing.T, c *harness.Chat) {
		const deploy = `{"automation": "deploy-service", "inputs": {"service": "checkout", "version": "v1.1.0"}}`
		var runs []harness.RunRef
		for range 2 {
			runs = append(runs, c.API("ana", "POST /runs", deploy).Want(http.StatusCreated).Run())
		}
		for _, run := range runs { // Request does not let the bot settle in between
			c.Request(http.MethodPost, "/api/v2"+run.ApprovalPath(), `{"decision": "approve"}`, "Authorization", "Bearer ben-token").Want(http.StatusOK)
		}
		c.Settle()
		kubectl.wantCalls("get", "set image", "rollout status", "get", "set image", "rollout status")
	})
}
