# Attach a PDF or a photo, and say "read this invoice". It needs a model that takes files.
name: Read Invoice
description: Reads the supplier, the total and the due date from an invoice.
tags: [invoice, finance]
examples: [what do we owe on this invoice]
owner: admins
risk: read

inputs:
  - name: invoice
    type: file  # steps get its path in the run's folder
    description: The invoice, as a PDF or an image

steps:
  - id: read
    name: Read the invoice
    action: ai.extract
    retryOnFailure: true
    with:
      files: ["{{ inputs.invoice }}"]
      fields:
        - {name: supplier, description: Who sent the invoice, required: true}
        - {name: total, type: number, description: The amount due with tax, required: true}  # "$576" becomes 576
        - {name: currency, description: Its three-letter code, required: true}
        - {name: Due Date, description: Written as 2026-03-31}  # null if the invoice has none

report: >-
  {{ steps.read.output.supplier }} asks for {{ steps.read.output.total }} {{ steps.read.output.currency }},
  due {{ steps.read.output["Due Date"] ?? "on no stated date" }}.
