openapi: 3.0.3
info:
  title: hubbub
  version: "2"
  description: Find automations, start and control runs, and decide approvals, under the same rules as in chat.
servers: [{url: /api/v2}]
security: [{token: []}]

paths:
  /automations:
    get:
      operationId: searchAutomations
      summary: Rank the automations that fit q, or without it list all by id
      parameters:
        - {name: q, in: query, description: What is wanted, schema: {type: string}}
        - {name: workspace, in: query, schema: {type: string}}
        - {name: collection, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Those that the caller may run. A search has one page.
          content: {application/json: {schema: {$ref: "#/components/schemas/AutomationPage"}}}
        default: {$ref: "#/components/responses/Failure"}
  /automations/{id}:
    get:
      operationId: getAutomation
      summary: Describe an automation
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: The automation
          content: {application/json: {schema: {$ref: "#/components/schemas/Automation"}}}
        default: {$ref: "#/components/responses/Failure"}
  /files:
    post:
      operationId: uploadFile
      summary: Upload a file of up to 32 MiB, for a file input
      parameters: [{name: name, in: query, required: true, description: The file's name, schema: {type: string}}]
      requestBody:
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "201":
          description: The file is stored, for the caller alone to use.
          content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}
        default: {$ref: "#/components/responses/Failure"}
  /runs:
    post:
      operationId: startRun
      summary: Start a run
      description: The call is the confirmation, never the approval.
      parameters:
        - name: Idempotency-Key
          in: header
          description: A repeat returns the first run, or 409 if the request differs.
          schema: {type: string}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Start"}}}
      responses:
        "201": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Failure"}
    get:
      operationId: listRuns
      summary: List runs, newest first
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: automation, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Those that the caller may read
          content: {application/json: {schema: {$ref: "#/components/schemas/RunPage"}}}
        default: {$ref: "#/components/responses/Failure"}
  /runs/{id}:
    get:
      operationId: getRun
      summary: Get a run
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Failure"}
  /runs/{id}/approvals/{approvalId}:
    post:
      operationId: decide
      summary: Approve or reject
      description: Answers 409 if it has been decided already.
      parameters:
        - $ref: "#/components/parameters/run"
        - {name: approvalId, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Failure"}
  /runs/{id}/stop:
    post:
      operationId: stopRun
      summary: Stop a run
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Failure"}
  /runs/{id}/pause:
    post:
      operationId: pauseRun
      summary: Pause a run before its next step
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Failure"}
  /runs/{id}/resume:
    post:
      operationId: resumeRun
      summary: Resume a paused run
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Failure"}
  /runs/{id}/retry:
    post:
      operationId: retryRun
      summary: Retry a failed run from the step that failed
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Failure"}
  /audit:
    get:
      operationId: listAudit
      summary: Read the audit log, newest first, as an admin
      parameters:
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of the log
          content: {application/json: {schema: {$ref: "#/components/schemas/AuditPage"}}}
        default: {$ref: "#/components/responses/Failure"}
  /backup:
    get:
      operationId: backup
      summary: Download a copy of the store, as an admin
      responses:
        "200":
          description: The store's file
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        default: {$ref: "#/components/responses/Failure"}
  /openapi.json:
    get:
      operationId: describeAPI
      summary: Get this document
      responses:
        "200":
          description: An OpenAPI document
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The token of someone in the config's people}
  parameters:
    run: {name: id, in: path, required: true, description: A run's id, schema: {type: string}}
    cursor: {name: cursor, in: query, description: The next of the page before, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
  responses:
    Run:
      description: The run as it now stands
      content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    Failure:
      description: >-
        400 or 413 VALIDATION_ERROR, 401 or 403 FORBIDDEN, 404 NOT_FOUND, 409 CONFLICT or RUN_NOT_RESUMABLE,
        422 CONFIGURATION_ERROR, 429 BUDGET_EXCEEDED, 500 INTERNAL, or 502 UPSTREAM_TOOL_ERROR
      content: {application/json: {schema: {$ref: "#/components/schemas/Failure"}}}
  schemas:
    Start:
      type: object
      required: [automation]
      additionalProperties: false
      properties:
        automation: {type: string, description: An automation's id}
        inputs: {type: object, description: Values by input name}
        channel: {type: string, description: Where to report in a new thread, example: "slack:C0OPS"}
    Decision:
      type: object
      required: [decision]
      additionalProperties: false
      properties:
        decision: {type: string, enum: [approve, reject]}
        reason: {type: string}
        modifiedInput: {type: object, description: "With approve, each key replaces that key of the approval's input."}
    Upload:
      type: object
      required: [file, size]
      properties:
        file: {type: string, description: The value to give for a file input}
        size: {type: integer, description: In bytes}
    Automation:
      type: object
      required: [id, name, description, risk, inputs]
      properties:
        id: {type: string}
        name: {type: string}
        description: {type: string}
        workspace: {type: string}
        collection: {type: string}
        tags: &texts {type: array, items: {type: string}}
        examples: *texts
        owner: {type: string}
        risk: {type: string, enum: [read, write, destructive]}
        inputs: {type: array, items: {$ref: "#/components/schemas/Input"}}
    Input:
      type: object
      required: [name, type, required]
      properties:
        name: {type: string}
        type: {type: string, enum: [text, number, boolean, choice, date, month, duration, email, url, person, file, json]}
        description: {type: string}
        required: {type: boolean}
        default: {}
        options: *texts
        pattern: {type: string}
        min: {type: number}
        max: {type: number}
        multiple: {type: boolean, description: It takes a list.}
        secret: {type: boolean, description: Its value is never returned.}
        liveOptions: {type: boolean, description: Its options are fetched for each request.}
    Status:
      type: string
      enum: [queued, running, awaiting_approval, paused, completed, failed, cancelled]
    RunSummary:
      type: object
      required: [id, automation, status, requester, inputs, pendingApproval, cancelReason, error, createdAt]
      properties: &summary
        id: {type: string}
        automation: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        requester: {type: string}
        inputs: {type: object, nullable: true}
        pendingApproval: {type: object, nullable: true, allOf: [{$ref: "#/components/schemas/Approval"}]}
        cancelReason: {type: string, nullable: true, enum: [approval_rejected, approval_timeout, stopped, null]}
        error: {type: object, nullable: true, allOf: [{$ref: "#/components/schemas/Error"}]}
        createdAt: &time {type: string, format: date-time}
        endedAt: *time
    Run:
      type: object
      required: [id, automation, status, requester, inputs, pendingApproval, cancelReason, error, createdAt, steps, approvals, report]
      properties:
        <<: *summary
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        approvals: {type: array, items: {$ref: "#/components/schemas/Approval"}}
        report: {type: string, nullable: true}
    Step:
      type: object
      required: [id, status, output]
      properties:
        id: {type: string}
        status: {type: string, enum: [pending, running, awaiting_approval, completed, failed, cancelled, skipped]}
        output: {type: object, nullable: true}
        error: {$ref: "#/components/schemas/Error"}
        attempts: {type: integer}
        startedAt: *time
        endedAt: *time
    Approval:
      type: object
      required: [approvalId, tool, input, reason, requestedAt, expiresAt, state, by, count, approvedBy]
      properties:
        approvalId: {type: string}
        tool: {type: string, description: An action's name or automation.ID}
        step: {type: string, description: Absent for the approval at the start}
        input: {type: object, nullable: true}
        reason: {type: string}
        show: {type: string, description: Earlier output such as a dry run}
        requestedAt: *time
        expiresAt: *time
        state: {type: string, enum: [pending, approved, rejected, expired, withdrawn, replaced]}
        by: *texts
        count: {type: integer}
        approvedBy: *texts
        endedBy: {type: string}
        comment: {type: string}
        confirmation: {type: boolean, description: All it takes is the requester's own consent.}
    AuditEntry:
      type: object
      required: [id, at, event]
      properties:
        id: {type: string}
        at: *time
        event: {type: string, example: approved}
        who: {type: string}
        via: {type: string, description: The account or the kind of token that they used}
        where: {type: string}
        run: {type: string}
        automation: {type: string}
        step: {type: string}
        approvalId: {type: string}
        values: {type: object}
        detail: {type: string}
    AutomationPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Automation"}}
        next: &next {type: string, nullable: true, description: Pass it as cursor until it is null. A short page is not the end.}
    RunPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/RunSummary"}}
        next: *next
    AuditPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        next: *next
    Failure:
      type: object
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/Error"}
    Error:
      type: object
      required: [errorType, retryable, message]
      properties:
        errorType:
          type: string
          enum: [UPSTREAM_LLM_ERROR, UPSTREAM_TOOL_ERROR, CONFIGURATION_ERROR, VALIDATION_ERROR, NOT_FOUND, CONFLICT,
            RUN_NOT_RESUMABLE, BUDGET_EXCEEDED, APPROVAL_TIMEOUT, RUN_TIMEOUT, INTERNAL, FORBIDDEN, OUTCOME_UNKNOWN]
        retryable: {type: boolean}
        message: {type: string}
        step: {type: string}
