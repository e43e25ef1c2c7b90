openapi: 3.0.3
info: {title: Shop, version: 1}
paths:
  /orders:
    head: {}
    get:
      parameters:
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: ids, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: filter, in: query, style: deepObject, schema: {type: object}}
        - {name: since, in: query, schema: {type: string, enum: [2026-03-01]}}
      responses:
        200: {description: The orders}
  /orders/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: orders/get
      summary: Show an order
      parameters:
        - {name: X-Trace, in: header, schema: {type: string}}
        - {name: Authorization, in: header, required: true, schema: {type: string}}
    put:
      operationId: updateOrder
      requestBody:
        required: true
        content:
          application/xml: {}
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Order"
                - properties: {id: {type: integer}}
    delete: {}
  /payments:
    post:
      operationId: pay
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {properties: {amount: {type: integer}, card: {type: object}}}
  /tags:
    put:
      operationId: setTags
      requestBody: {content: {application/json: {schema: {type: array, items: {type: string}}}}}
  /render:
    post:
      operationId: render
      requestBody: {content: {text/plain: {}}}
  /files:
    post:
      operationId: upload
      requestBody: {content: {multipart/form-data: {}}}
    put:
      operationId: borrow
      requestBody: {content: {application/json: {schema: {$ref: "other.yaml#/Thing"}}}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Shop-Key}
  parameters:
    id: {name: id, in: path, required: true, description: The order's number, schema: {type: string}}
  schemas:
    Order:
      type: object
      required: [total, created]
      properties:
        created: {type: string, readOnly: true}
        total: {type: number, minimum: 0, exclusiveMinimum: true}
        note: {type: string, nullable: true, pattern: "^(?!x)"}
        parts: {type: array, items: {$ref: "#/components/schemas/Order"}}
