# The wait is a record in the store, so the access is revoked even after kill -9, once hubbub is back.
# Stop hands it back early. If it cannot be revoked, the owner is told.
name: Grant Temporary Access
description: Puts you in a privileged group for two hours.
workspace: access
examples: [I need production access]
owner: dan
allow: [platform]
risk: destructive
lock: access-{{ requester.email }}-{{ inputs.group }}  # or the end of one grant would cut the next one short

inputs:
  - {name: group, type: choice, options: [db-admins, cluster-admins], description: The group to join}
  - {name: reason, description: Why you need it}  # for the approver and the audit log

steps:
  - id: grant
    name: Grant the access
    idempotent: true
    action: http
    with:
      method: PUT
      url: &member https://directory.example.com/groups/{{ inputs.group }}/members/{{ requester.email }}
      headers: &auth {Authorization: "Bearer {{ secrets.DIRECTORY_TOKEN }}"}

  - id: tell
    name: Say that it is ready
    action: chat.post
    with: {text: "You are in {{ inputs.group }} for two hours. Press Stop if you finish sooner."}

  - id: hold
    name: Keep it for two hours
    action: wait
    with: {for: 2h}

finally:
  # No `if`: a grant whose reply was lost may have taken effect.
  - id: revoke
    name: Revoke the access
    idempotent: true
    retryOnFailure: true
    action: http
    with: {method: DELETE, url: *member, headers: *auth, okStatus: [200, 204, 404]}

report: The two hours are up, and {{ requester.name }} is no longer in {{ inputs.group }}.
