# Plan, approve, apply. What is applied is the saved plan that the approver read.
# Steps get none of hubbub's environment, so pass your cloud's credentials in env.
name: Apply Terraform
description: Plans one Terraform stack, and applies the plan once it is approved.
workspace: infra
examples: [apply the terraform changes]
owner: dan
allow: [platform]
risk: destructive
lock: terraform-{{ inputs.stack }}  # or a second apply would make this plan stale

inputs:
  - {name: stack, type: choice, options: [network, dns], description: The stack to apply}

steps:
  - id: init
    name: Fetch the providers
    action: shell
    with:
      command: [terraform, "-chdir=/srv/terraform/{{ inputs.stack }}", init, -input=false, -no-color]

  - id: plan
    name: Make the plan
    action: shell
    with:
      command: [terraform, "-chdir=/srv/terraform/{{ inputs.stack }}", plan, -input=false, -no-color,
        -detailed-exitcode, "-out={{ run.dir }}/plan"]
      okExitCodes: [0, 2]  # 2 means that there are changes

  - id: apply
    name: Apply the plan
    if: steps.plan.output.exitCode == 2
    approval: {show: "{{ steps.plan.output.stdout }}", edit: false}
    action: shell
    with:
      command: [terraform, "-chdir=/srv/terraform/{{ inputs.stack }}", apply, -input=false, -no-color, "{{ run.dir }}/plan"]

report: '{{ steps.apply.output.stdout ?? ("Nothing to change in " + inputs.stack + ".") }}'
