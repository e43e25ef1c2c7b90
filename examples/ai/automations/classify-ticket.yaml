# The model only picks a category. What follows from it is decided here.
name: Classify Ticket
description: Says which team a support ticket belongs to, and raises the alarm for an outage.
tags: [support, ticket]
examples: [which team should take this ticket]
owner: admins
risk: read

inputs:
  - name: ticket
    description: What the customer wrote

steps:
  - id: sort
    name: Classify the ticket
    action: ai.classify
    with:
      text: "{{ inputs.ticket }}"
      # The answer is always one of these, so leave room for a ticket that fits none.
      categories: [outage, bug, billing, other]

  - id: alarm
    name: Raise the alarm
    if: steps.sort.output.category == "outage"
    action: chat.post
    with: {text: This reads like an outage. Page the engineer on call.}

report: The ticket belongs under {{ steps.sort.output.category }}.
