openapi: 3.0.3
info:
  title: simtbox
  version: "1"
  description: >-
    Compile and run Ascend C SIMT programs and kernels in a sandbox. A program that fails, faults or
    does not compile is a 200 with that status. Answers and events may gain fields.
  license: {name: Apache-2.0}
servers:
  - url: /
security:
  - {}
  - bearer: []
  - cookie: []

paths:
  /api/v1/runs:
    post:
      operationId: run
      summary: Compile and run a whole program
      parameters: [{$ref: "#/components/parameters/wait"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Report"}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/launches:
    post:
      operationId: launch
      summary: Launch one kernel, with no host code
      parameters: [{$ref: "#/components/parameters/wait"}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/LaunchRequest"}}
          application/x-simtbox-buffers: {schema: {$ref: "#/components/schemas/WithBuffers"}}
      responses:
        "200":
          description: The report, whatever became of the launch
          content:
            application/json: {schema: {$ref: "#/components/schemas/Report"}}
            application/x-simtbox-buffers: {schema: {$ref: "#/components/schemas/WithBuffers"}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/modules:
    post:
      operationId: createModule
      summary: Compile or upload a kernel module, to launch it many times
      parameters: [{$ref: "#/components/parameters/wait"}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/ModuleRequest"}}
          application/wasm: {schema: {type: string, format: binary}}
      responses:
        "200":
          description: The module's kernels, or why there are none
          content: {application/json: {schema: {$ref: "#/components/schemas/Module"}}}
        "202": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/modules/{id}/listing:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getListing
      summary: A module's instructions, with their source lines
      responses:
        "200":
          description: The listing
          content: {application/json: {schema: {$ref: "#/components/schemas/Listing"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/runs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRun
      summary: The answer to a job, or how far it is
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: cancelRun
      summary: Cancel a job, unless it has finished, and give its answer
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/runs/{id}/events:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: followRun
      summary: A websocket with the job's events, from the first
      responses:
        "101":
          description: Each text message is an event. The last is a report, or a problem if the request was wrong.
          content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/runs/{id}/trace:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getTrace
      summary: A finished run's timeline, which Perfetto opens
      responses:
        "200":
          description: A file in the Chrome trace format
          content:
            application/json:
              schema:
                type: object
                required: [traceEvents]
                properties: {traceEvents: {type: array, items: {type: object}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/runs/{id}/replay:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: replay
      summary: The steps of one block of a finished run
      description: The run is repeated under its seed, or under seed 0 if it had none.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReplayRequest"}}}
      responses:
        "200":
          description: A window of the block's steps
          content: {application/json: {schema: {$ref: "#/components/schemas/Recording"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/runs/{id}/last-writer:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: lastWriter
      summary: What last wrote an element, up to a step
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/WriterRequest"}}}
      responses:
        "200":
          description: The write, or null if there was none
          content:
            application/json:
              schema:
                type: object
                required: [writer]
                properties: {writer: {nullable: true, allOf: [{$ref: "#/components/schemas/Touch"}]}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/files/text:
    post:
      operationId: decodeText
      summary: Decode a source file, however it was saved
      requestBody: {$ref: "#/components/requestBodies/File"}
      responses:
        "200":
          description: Its text, with plain line feeds
          content: {application/json: {schema: {$ref: "#/components/schemas/Text"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/files/read:
    post:
      operationId: readFile
      summary: Read a buffer from a file, as the command line does
      parameters:
        - name: format
          in: query
          required: true
          description: "The ending of the file's name: npy, npz, csv, tsv, txt, json, dat or bin"
          schema: {type: string}
        - name: dtype
          in: query
          description: The parameter's type. CSV needs it; without it, .npy keeps its own and .bin gives bytes.
          schema: {$ref: "#/components/schemas/DType"}
      requestBody: {$ref: "#/components/requestBodies/File"}
      responses:
        "200":
          description: "A buffer to give to a launch: as values, or in base64 beyond 2,097,152 elements"
          content: {application/json: {schema: {$ref: "#/components/schemas/ReadFile"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/files/write:
    post:
      operationId: writeFile
      summary: Write a buffer as a file, as the command line does
      parameters: [{$ref: "#/components/parameters/format"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Buffer"}}}
      responses:
        "200":
          description: The file
          content: {application/json: {schema: {$ref: "#/components/schemas/WrittenFile"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/shares:
    post:
      operationId: createShare
      summary: Keep a program and its settings
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Share"}}}
      responses:
        "200":
          description: It is stored
          content: {application/json: {schema: {$ref: "#/components/schemas/Identified"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/shares/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getShare
      summary: What was saved
      responses:
        "200":
          description: The share as it was sent
          content: {application/json: {schema: {$ref: "#/components/schemas/Share"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteShare
      summary: Delete a share, with the operator's token
      security: [{bearer: []}]
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/info:
    get:
      operationId: getInfo
      summary: The server's version and limits
      responses:
        "200":
          description: Limits are named as their flags, in bytes, milliseconds or items
          content:
            application/json:
              schema:
                type: object
                required: [version, limits]
                properties:
                  version: {type: string}
                  limits: {type: object, additionalProperties: {type: integer}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/openapi.json:
    get:
      operationId: getOpenAPI
      summary: This document
      security: []
      responses:
        "200":
          description: This document
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Problem"}
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the server can take jobs
      description: It cannot while NATS is out of reach or a stream has no leader. Probes do not count against a client's rate.
      security: []
      responses:
        "200":
          description: It can
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: The text exposition format
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    cookie: {type: apiKey, in: cookie, name: simtbox_token}

  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    wait:
      name: wait
      in: query
      description: With false, the answer is a 202 at once. Otherwise a client that leaves cancels its job.
      schema: {type: boolean, default: true}
    format: {name: format, in: query, required: true, schema: {$ref: "#/components/schemas/FileFormat"}}

  requestBodies:
    File:
      required: true
      content: {application/octet-stream: {schema: {type: string, format: binary}}}

  responses:
    Report:
      description: The report, whatever became of the program
      content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
    Accepted:
      description: The job is in the queue
      content: {application/json: {schema: {$ref: "#/components/schemas/Identified"}}}
    State:
      description: What the job's own request would have answered, or its progress
      content:
        application/json:
          schema:
            anyOf:
              - $ref: "#/components/schemas/Report"
              - $ref: "#/components/schemas/Module"
              - $ref: "#/components/schemas/Progress"
        application/x-simtbox-buffers: {schema: {$ref: "#/components/schemas/WithBuffers"}}
    Problem:
      description: A refusal (4xx, or 507 for a full store) or a failure of the server
      headers:
        Retry-After: {description: "With 429 and 503, the seconds to wait. Past the allowance of --max-client-stored, that can be hours", schema: {type: integer}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    Files:
      description: Text by relative name. Those ending in .asc, .cpp, .cc or .cu are compiled; the rest can be included.
      type: object
      additionalProperties: {type: string}
    Defines:
      description: Macros by name
      type: object
      additionalProperties: {anyOf: [{type: string}, {type: number}]}
    Mode: {type: string, enum: [run, check, profile], default: run}
    Seed:
      description: Chooses one schedule, so that the run can be repeated. Check and profile default to 0.
      anyOf: [{type: integer, minimum: 0}, {type: string}]
    Timeout: {description: "Milliseconds to run for, at most the server's limit", type: integer, minimum: 0}
    Dim3: {type: array, minItems: 3, maxItems: 3, items: {type: integer, minimum: 0}}
    Shape:
      anyOf:
        - {type: integer, minimum: 0}
        - {type: array, minItems: 1, maxItems: 3, items: {type: integer, minimum: 0}}
    RunRequest:
      type: object
      additionalProperties: false
      required: [files]
      properties:
        files: {$ref: "#/components/schemas/Files"}
        defines: {$ref: "#/components/schemas/Defines"}
        inputs:
          description: The program's folder, in base64 by name. A name that ends in a slash is an empty folder.
          type: object
          additionalProperties: {type: string}
        args: {type: array, items: {type: string}}
        stdin: {type: string}
        mode: {$ref: "#/components/schemas/Mode"}
        seed: {$ref: "#/components/schemas/Seed"}
        timeout_ms: {$ref: "#/components/schemas/Timeout"}
    LaunchRequest:
      description: Has either module or files. A hybrid kernel takes no block, and any other needs one
      type: object
      additionalProperties: false
      required: [kernel, grid]
      properties:
        module: {type: string}
        files: {$ref: "#/components/schemas/Files"}
        defines: {$ref: "#/components/schemas/Defines"}
        kernel: {type: string, example: scale<float>}
        grid: {$ref: "#/components/schemas/Shape"}
        block: {$ref: "#/components/schemas/Shape"}
        dyn_ubuf_size: {type: integer, minimum: 0}
        args: {type: array, items: {$ref: "#/components/schemas/Argument"}}
        expect:
          description: What buffers should hold afterwards, by name. A number stands for all elements
          type: object
          additionalProperties: {anyOf: [{$ref: "#/components/schemas/Buffer"}, {$ref: "#/components/schemas/Number"}]}
        rtol: {description: As in numpy.allclose. The default goes by the element type, type: number, minimum: 0}
        atol: {type: number, minimum: 0}
        mode: {$ref: "#/components/schemas/Mode"}
        seed: {$ref: "#/components/schemas/Seed"}
        timeout_ms: {$ref: "#/components/schemas/Timeout"}
    ModuleRequest:
      type: object
      additionalProperties: false
      required: [files]
      properties:
        files: {$ref: "#/components/schemas/Files"}
        defines: {$ref: "#/components/schemas/Defines"}
        instantiate: {description: Template kernels to compile, type: array, items: {type: string, example: scale<float>}}
    Share:
      description: Any other fields are kept too
      type: object
      required: [files]
      properties: {files: {$ref: "#/components/schemas/Files"}}

    Number:
      description: A string can hold NaN, Infinity, -Infinity or a 64-bit integer
      anyOf: [{type: number}, {type: string}, {type: boolean}]
    DType:
      type: string
      enum: [bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, bfloat16, float32, float64]
    Buffer:
      description: Has one of values, base64 (little-endian), length (zeros) and offset with bytes. The type defaults to the parameter's.
      type: object
      additionalProperties: false
      properties:
        name: {type: string}
        dtype: {$ref: "#/components/schemas/DType"}
        shape: {description: "Extents, outermost first", type: array, items: {type: integer, minimum: 0}}
        values: {type: array, items: {$ref: "#/components/schemas/Number"}}
        base64: {type: string}
        length: {$ref: "#/components/schemas/Number"}
        offset: {description: "Where it starts in the bytes after the JSON, in WithBuffers", type: integer, minimum: 0}
        bytes: {description: How many of those bytes it has, type: integer, minimum: 0}
    WithBuffers:
      description: >-
        The JSON of a LaunchRequest or a Report, a zero byte, and the little-endian bytes that its buffers name.
        The answer to such a request has all its buffers so, and is plain JSON if they have no bytes.
      type: string
      format: binary
    Argument:
      anyOf:
        - $ref: "#/components/schemas/Number"
        - $ref: "#/components/schemas/Buffer"
        - description: A struct by value
          type: object
          required: [fields]
          properties: {fields: {type: object, additionalProperties: {$ref: "#/components/schemas/Argument"}}}
        - description: An array within a struct
          type: array
          items: {$ref: "#/components/schemas/Argument"}

    FileFormat: {type: string, enum: [npy, csv, bin]}
    Text: {type: object, required: [text], properties: {text: {type: string}}}
    ReadFile:
      type: object
      required: [buffer, shape]
      properties:
        buffer: {$ref: "#/components/schemas/Buffer"}
        shape: {type: array, items: {type: integer}}
        remark: {description: What was skipped or converted, type: string}
    WrittenFile: {type: object, required: [base64], properties: {base64: {type: string}}}

    Identified: {type: object, required: [id], properties: {id: {type: string}}}
    Progress:
      type: object
      required: [id, status]
      properties:
        id: {type: string}
        status: {type: string, enum: [queued, compiling, running]}
    Problem:
      type: object
      required: [status, title, detail]
      properties:
        status: {type: integer}
        title: {type: string}
        detail: {type: string}
        field: {description: The part of the request at fault, type: string, example: "args[2].values[5]"}
        limit: {description: The flag of the limit that was met, type: string, example: --max-source}
    Status: {type: string, enum: [ok, failed, fault, limit, compile-error, cancelled]}
    Report:
      type: object
      required: [id, version, status, exit_code, stdout, stderr, findings, launches]
      properties:
        id: {type: string}
        version: {type: integer}
        status: {$ref: "#/components/schemas/Status"}
        exit_code: {description: Null if main did not return, type: integer, nullable: true}
        stdout: {type: string}
        stderr: {type: string}
        output_truncated: {type: boolean}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        omitted_findings: {type: integer}
        suppressed_findings: {type: integer}
        unrepeatable: {description: "Why this seeded run cannot be replayed faithfully, if it cannot", type: string}
        unrepeatable_zh: {description: The same in Chinese, type: string}
        launches: {type: array, items: {$ref: "#/components/schemas/Launch"}}
        omitted_launches: {description: How many launches ran and are not listed, type: integer}
        outputs: {description: "The files that a run wrote, in base64", type: object, additionalProperties: {type: string}}
        buffers: {description: "A launch's buffers afterwards, in order", type: array, items: {$ref: "#/components/schemas/Buffer"}}
    Location:
      description: A place in the source, or in a module without line tables a function and an offset
      type: object
      properties:
        file: {type: string}
        line: {type: integer}
        column: {type: integer}
        function: {type: string}
        offset: {type: integer}
        called_from: {$ref: "#/components/schemas/Caller"}
    Caller:
      description: For host code in a header, the innermost line outside headers that has led there
      type: object
      required: [file, line]
      properties:
        file: {type: string}
        line: {type: integer}
    Finding:
      allOf:
        - $ref: "#/components/schemas/Location"
        - type: object
          required: [kind, severity, message]
          properties:
            kind: {type: string, example: race}
            severity: {type: string, enum: [error, warning]}
            message: {type: string}
            message_zh: {description: "The message in Chinese, if it has a translation", type: string}
            op: {description: "What this side of a race does", type: string, enum: [read, write]}
            count: {type: integer}
            source: {description: The text of the line, type: string}
            kernel: {type: string}
            launch: {description: "Counts the run's launches from 0. Like block and thread, it is that of the first occurrence", type: integer}
            block: {$ref: "#/components/schemas/Dim3"}
            thread: {$ref: "#/components/schemas/Dim3"}
            pipe: {description: In a hybrid kernel, type: string, enum: [S, V, MTE2, MTE3]}
            stack: {type: array, items: {$ref: "#/components/schemas/Location"}}
            mismatch: {$ref: "#/components/schemas/Mismatch"}
            notes:
              type: array
              items:
                allOf:
                  - $ref: "#/components/schemas/Location"
                  - type: object
                    required: [message]
                    properties:
                      message: {type: string}
                      message_zh: {description: "The message in Chinese, if it has a translation", type: string}
                      op: {description: "What this side of a race does", type: string, enum: [read, write]}
                      source: {type: string}
                      block: {$ref: "#/components/schemas/Dim3"}
                      thread: {$ref: "#/components/schemas/Dim3"}
    Mismatch:
      description: How a buffer differs from its expected output. The finding's place, block and thread are those of the writer of first
      type: object
      required: [buffer, shape, elements, differing, largest_error, largest, first, writer, rtol, atol]
      properties:
        buffer: {type: string}
        shape: {type: array, items: {type: integer}}
        elements: {type: integer}
        differing: {type: integer}
        nans: {description: The differing elements that are NaN, type: integer}
        largest_error: {type: string}
        largest: {$ref: "#/components/schemas/WrongElement"}
        first: {$ref: "#/components/schemas/WrongElement"}
        writer: {type: string, enum: [kernel, none, unknown]}
        address: {description: That of first on the device, type: integer}
        rtol: {type: number}
        atol: {type: number}
    WrongElement:
      type: object
      required: [name, index, dtype, got, wanted, offset]
      properties:
        name: {type: string, example: "z[3][17]"}
        index: {type: array, items: {type: integer}}
        dtype: {$ref: "#/components/schemas/DType"}
        got: {type: string}
        wanted: {type: string}
        offset: {description: In bytes from the buffer's start, type: integer}
    Counters: {type: object, additionalProperties: {type: integer}}
    Launch:
      type: object
      required: [kernel, grid, block, dyn_ubuf_size, ms, counters, lines]
      properties:
        kernel: {type: string}
        grid: {$ref: "#/components/schemas/Dim3"}
        block: {$ref: "#/components/schemas/Dim3"}
        dyn_ubuf_size: {type: integer}
        ms: {type: number}
        hybrid: {description: The kernel is scalar code, type: boolean}
        interpreted: {description: Why a plain run could not use compiled code, type: string}
        interpreted_zh: {description: The same in Chinese, type: string}
        advice: {type: array, items: {type: string}}
        advice_zh: {description: The advice in Chinese, type: array, items: {type: string}}
        counters: {$ref: "#/components/schemas/Counters"}
        cost_terms: {$ref: "#/components/schemas/Counters"}
        lines:
          type: array
          items: {$ref: "#/components/schemas/LineProfile"}
    LineProfile:
      type: object
      required: [file, line, counters]
      properties:
        file: {type: string}
        line: {type: integer}
        counters: {$ref: "#/components/schemas/Counters"}
        source: {type: string}
        advice: {type: array, items: {type: string}}
        advice_zh: {description: The advice in Chinese, type: array, items: {type: string}}
        samples: {type: array, items: {$ref: "#/components/schemas/Sample"}}
    Sample:
      description: A line's costliest access of one warp to one kind of memory
      type: object
      required: [space, op, block, warp, mask, size, addresses]
      properties:
        space: {type: string, enum: [global, shared]}
        op: {$ref: "#/components/schemas/Op"}
        object: {type: string}
        block: {description: A linear index, type: integer}
        warp: {type: integer}
        mask: {type: integer}
        size: {type: integer}
        addresses: {description: One for each lane of the mask, type: array, items: {type: integer}}
    Module:
      type: object
      required: [status, kernels, findings]
      properties:
        id: {description: Only if the status is ok, type: string}
        status: {$ref: "#/components/schemas/Status"}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        kernels:
          type: array
          items: {$ref: "#/components/schemas/Kernel"}
    Kernel:
      type: object
      required: [name, params]
      properties:
        name: {type: string}
        params: {type: array, items: {$ref: "#/components/schemas/Param"}}
        max_threads: {type: integer}
        hybrid: {description: It is launched without a block, type: boolean}
        file: {type: string}
        line: {type: integer}
    Param:
      type: object
      required: [name, type]
      properties:
        name: {type: string}
        type: {description: As the source writes it, type: string}
        buffer: {description: Whether it is a pointer, type: boolean}
        fields: {description: "Of a struct by value, or of the structs in an array", type: array, items: {$ref: "#/components/schemas/Param"}}
        length: {description: Of an array within a struct, type: integer}
        width: {description: "The numbers in one element of a buffer, such as 4 for a float4, if more than 1", type: integer}
        dtype: {$ref: "#/components/schemas/DType"}
    Listing:
      type: object
      required: [functions]
      properties:
        truncated: {type: boolean}
        functions:
          type: array
          items:
            type: object
            required: [name, signature, instructions]
            properties:
              name: {type: string}
              signature: {type: string}
              instructions:
                type: array
                items:
                  type: object
                  required: [offset, depth, text]
                  properties:
                    offset: {type: integer}
                    depth: {type: integer}
                    text: {type: string}
                    file: {type: string}
                    line: {type: integer}

    Event:
      description: Times are milliseconds from the start of the run. Ignore types that you do not know.
      oneOf:
        - description: After restarted, another worker runs the job from its start
          type: object
          required: [type]
          properties: {type: {type: string, enum: [queued, compiling, running, restarted]}}
        - type: object
          required: [type, text]
          properties: {type: {type: string, enum: [stdout, stderr]}, text: {type: string}}
        - type: object
          required: [type, launch, kernel, grid, block, stream, start]
          properties:
            type: {type: string, enum: [launch]}
            launch: {type: integer}
            kernel: {type: string}
            grid: {$ref: "#/components/schemas/Dim3"}
            block: {$ref: "#/components/schemas/Dim3"}
            dyn_ubuf_size: {type: integer}
            hybrid: {type: boolean}
            stream: {type: integer}
            start: {type: number}
        - type: object
          required: [type, launch, done, total, spans]
          properties:
            type: {type: string, enum: [blocks]}
            launch: {type: integer}
            done: {type: integer}
            total: {type: integer}
            spans:
              type: array
              items: {$ref: "#/components/schemas/BlockSpan"}
        - description: The totals of the run so far, whatever other events have been left out
          type: object
          required: [type, blocks]
          properties:
            type: {type: string, enum: [cores]}
            blocks: {description: How many each core has run, type: array, items: {type: integer}}
            omitted_launches: {description: Those that came too fast to have events, type: integer}
            final: {description: The run has ended, type: boolean}
        - type: object
          required: [type, tasks]
          properties:
            type: {type: string, enum: [tasks]}
            omitted: {type: integer}
            tasks:
              type: array
              items: {$ref: "#/components/schemas/Task"}
        - type: object
          required: [type, finding]
          properties: {type: {type: string, enum: [finding]}, finding: {$ref: "#/components/schemas/Finding"}}
        - type: object
          required: [type, report]
          properties:
            type: {type: string, enum: [report]}
            report: {anyOf: [{$ref: "#/components/schemas/Report"}, {$ref: "#/components/schemas/Module"}]}
        - type: object
          required: [type, problem]
          properties: {type: {type: string, enum: [problem]}, problem: {$ref: "#/components/schemas/Problem"}}
    BlockSpan:
      description: Count blocks that one core ran, between two linear indices
      type: object
      required: [core, first, last, count, start, end]
      properties:
        core: {type: integer}
        first: {type: integer}
        last: {type: integer}
        count: {type: integer}
        start: {type: number}
        end: {type: number}
    Task:
      description: Work in a stream, or a call of the host, whose stream is 0
      type: object
      required: [name, stream, start, end]
      properties:
        name: {type: string}
        stream: {type: integer}
        start: {type: number}
        end: {type: number}
        launch: {type: integer}
        bytes: {type: integer}
        file: {type: string}
        line: {type: integer}

    Space: {type: string, enum: [global, shared, local, constant]}
    Op: {type: string, enum: [read, write, atomic]}
    ReplayRequest:
      type: object
      additionalProperties: false
      properties:
        launch: {description: Counts the run's launches from 0, type: integer}
        block: {$ref: "#/components/schemas/Dim3"}
        from: {description: "The first step wanted, or where a seek starts. The block is followed at least that far", type: integer}
        limit: {description: The most steps wanted, type: integer}
        finding: {$ref: "#/components/schemas/Finding"}
        seek: {$ref: "#/components/schemas/Seek"}
        footprints: {description: "Asks what each call of a hybrid kernel's block touches in the Unified Buffer", type: boolean}
    Seek:
      description: Puts the window around the nearest step on a line
      type: object
      required: [line]
      properties:
        file: {type: string}
        line: {description: 0 is any line, type: integer}
        warp: {type: integer}
        thread: {description: "In a hybrid kernel, this and warp only choose among the steps of SIMT functions", type: integer}
        pipe: {$ref: "#/components/schemas/Pipe"}
        call: {description: "That of a piece of work, whose steps alone match", type: integer}
        backward: {type: boolean}
    WriterRequest:
      type: object
      additionalProperties: false
      required: [space, address]
      properties:
        launch: {type: integer}
        block: {$ref: "#/components/schemas/Dim3"}
        step: {description: "The last step to look at. Any beyond the block's last stands for its end", type: integer}
        before: {description: "Leaves out that step itself, but not what other blocks do before it", type: boolean}
        space: {$ref: "#/components/schemas/Space"}
        address: {description: "The object's, with the element's offset added", type: integer}
        dtype: {type: string}
        thread: {description: The owner of a local element, type: integer}
        pipe: {description: That of a local object, type: string}
    Pipe:
      description: Set only in a hybrid kernel
      type: string
      enum: [S, V, MTE2, MTE3]
    Bytes:
      type: string
      format: byte
    WorkKind:
      description: A simt or simd function is the user's, and an operation the library's. A barrier on pipe S is one of all pipes
      type: string
      enum: [copy, operation, simt, simd, set-flag, wait-flag, barrier, lock, unlock]
    Work:
      description: What the scalar code of a hybrid kernel has asked of a pipe with one call
      type: object
      required: [call, kind, pipe, issued, file, line]
      properties:
        call: {description: "Numbers the block's calls in the order of their issue, with gaps", type: integer}
        kind: {$ref: "#/components/schemas/WorkKind"}
        pipe: {$ref: "#/components/schemas/Pipe"}
        name: {description: "That of a function, a flag or a mutex", type: string}
        threads: {$ref: "#/components/schemas/Dim3"}
        issued: {description: The step of scalar code that made the call, type: integer}
        file: {type: string}
        line: {type: integer}
    UbMap:
      description: How a block of a hybrid kernel divides its Unified Buffer. All places are bytes from its start
      type: object
      required: [usable, reserved, size, parts]
      properties:
        usable: {description: The end of what the kernel may use. The data cache of its SIMT functions follows, type: integer}
        reserved: {description: The start of what the system keeps, type: integer}
        size: {type: integer}
        parts: {type: array, items: {$ref: "#/components/schemas/UbPart"}}
        truncated: {description: The block has more parts, type: boolean}
        footprints: {type: array, items: {$ref: "#/components/schemas/Footprint"}}
    UbPart:
      description: A static array, the launch's dynamic size, or a buffer that scalar code has taken. Parts may overlap
      type: object
      required: [kind, start, size]
      properties:
        kind: {type: string, enum: [static, dynamic, buffer]}
        start: {type: integer}
        size: {type: integer}
        names: {description: "That of an array, or those of the first tensors that have pointed into a buffer", type: array, items: {type: string}}
        file: {type: string}
        line: {type: integer}
        taken: {description: The step that first takes a buffer, type: integer}
    Footprint:
      description: When a call of scalar code is done, and what it touches in the Unified Buffer
      type: object
      required: [call, pipe, issued]
      properties:
        call: {description: As in a Work and in the trace, type: integer}
        pipe: {$ref: "#/components/schemas/Pipe"}
        issued: {type: integer}
        steps: {description: "Its first and its last, once it has started", type: array, items: {type: integer}}
        ended: {type: boolean}
        touches: {type: array, items: {$ref: "#/components/schemas/UbRange"}}
    UbRange:
      type: object
      required: [op, start, size]
      properties:
        op: {$ref: "#/components/schemas/Op"}
        start: {type: integer}
        size: {type: integer}
        sparse: {description: Only some of the bytes are touched, type: boolean}
    Span:
      description: A run of bytes that a copy, a vector operation or a line of register code touches
      type: object
      required: [op, object, offset, size]
      properties:
        op: {$ref: "#/components/schemas/Op"}
        object: {type: integer}
        offset: {type: integer}
        size: {type: integer}
        sparse: {description: Only some of the bytes are touched, type: boolean}
        bytes: {$ref: "#/components/schemas/Bytes"}
    Touch:
      description: One access to an element, by a thread, by the work of a pipe, or by the host call that is named
      type: object
      required: [op, launch, block, thread, step, value]
      properties:
        op: {$ref: "#/components/schemas/Op"}
        host: {type: string}
        launch: {type: integer}
        kernel: {type: string}
        block: {$ref: "#/components/schemas/Dim3"}
        pipe: {$ref: "#/components/schemas/Pipe"}
        work: {$ref: "#/components/schemas/WorkKind"}
        function: {description: The user's vector function, type: string}
        thread: {type: integer}
        thread_index: {$ref: "#/components/schemas/Dim3"}
        step: {type: integer}
        file: {type: string}
        line: {type: integer}
        called_from: {$ref: "#/components/schemas/Caller"}
        value: {type: string}
    LaneValues:
      description: One for each set bit of the mask, lowest first, or a single one if all are equal
      type: array
      items: {type: string}
    Assignment:
      type: object
      required: [variable, mask, values]
      properties:
        variable: {type: integer}
        mask: {type: integer}
        values: {$ref: "#/components/schemas/LaneValues"}
        object: {description: The view that a tensor now is, type: integer}
        elements:
          description: A register's lanes, a mask's bit for each byte of a register, or the first few elements of a tensor
          type: array
          items: {type: string}
    Sets:
      description: New values of variables
      type: array
      items: {$ref: "#/components/schemas/Assignment"}
    Access:
      type: object
      required: [op, object, mask, size, offsets, values]
      properties:
        op: {$ref: "#/components/schemas/Op"}
        object: {type: integer}
        mask: {type: integer}
        size: {type: integer}
        offsets: {type: array, items: {type: integer}}
        values: {$ref: "#/components/schemas/LaneValues"}
        old: {$ref: "#/components/schemas/LaneValues"}
        bytes: {$ref: "#/components/schemas/Bytes"}
    Step:
      description: One warp running one source line under one mask, or one piece of a pipe's work
      type: object
      required: [warp, mask, file, line]
      properties:
        warp: {type: integer}
        mask: {type: integer}
        file: {type: string}
        line: {type: integer}
        function: {type: string}
        callers: {type: array, items: {type: string}}
        barrier: {type: boolean}
        exited: {type: integer}
        drops:
          description: The variables whose scope some lanes have left. They come before the sets
          type: array
          items: {type: object, required: [variable, mask], properties: {variable: {type: integer}, mask: {type: integer}}}
        sets: {$ref: "#/components/schemas/Sets"}
        accesses:
          type: array
          items: {$ref: "#/components/schemas/Access"}
        pipe: {$ref: "#/components/schemas/Pipe"}
        call: {description: That of the work that the step is part of. Scalar code has none, type: integer}
        work: {$ref: "#/components/schemas/Work"}
        issues:
          description: The work that scalar code queues here
          type: array
          items: {$ref: "#/components/schemas/Work"}
        completes: {description: The calls that have ended before the next step, type: array, items: {type: integer}}
        spans:
          type: array
          items: {$ref: "#/components/schemas/Span"}
    MemoryObject:
      type: object
      required: [name, space, dtype, element_size, length, address]
      properties:
        name: {type: string}
        space: {$ref: "#/components/schemas/Space"}
        function: {description: "For a view in a hybrid kernel, the function whose tensor or pointer parameter names it", type: string}
        pipe: {description: V for a local object of a vector function, type: string}
        dtype: {type: string}
        element_size: {type: integer}
        length: {type: integer}
        shape: {type: array, items: {type: integer}}
        address: {type: integer}
        members:
          description: The parts of an element that is a struct
          type: array
          items: {type: object, required: [name, offset, dtype], properties: {name: {type: string}, offset: {type: integer}, dtype: {type: string}}}
        initial: {type: array, items: {type: string}}
    Mark:
      description: Ties a finding to a step
      type: object
      required: [kind, message, file, line, step, thread, offset]
      properties:
        kind: {type: string}
        message: {type: string}
        message_zh: {description: "The message in Chinese, if it has a translation", type: string}
        op: {description: "What this side of a race does", type: string, enum: [read, write]}
        file: {type: string}
        line: {type: integer}
        step: {type: integer}
        thread: {type: integer}
        object: {type: integer}
        offset: {type: integer}
        call: {description: "That of the thread's SIMT function, in a hybrid kernel", type: integer}
        own: {$ref: "#/components/schemas/Touch"}
        other: {$ref: "#/components/schemas/Touch"}
    Ending:
      description: When and why some lanes of a warp ended
      type: object
      required: [warp, mask, step, reason, file, line]
      properties:
        call: {description: "That of a SIMT function. In a hybrid kernel, the ending without one is the block's", type: integer}
        warp: {type: integer}
        mask: {type: integer}
        step: {type: integer}
        idle: {description: They touched neither global nor shared memory, type: boolean}
        reason: {type: string, enum: [finished, left, fault, stopped]}
        file: {type: string}
        line: {type: integer}
    Recording:
      description: The state after a step is start and each object's initial, with the steps up to it applied in order
      type: object
      required: [version, launch, kernel, grid, block_dim, block, first, total, objects, variables, start, steps, marks, endings]
      properties:
        version: {description: "1, or 2 for a hybrid kernel", type: integer}
        hybrid: {description: "The steps are those of a core's pipes, and memory stands for the objects' initial", type: boolean}
        memory:
          description: What the Unified Buffer and the smaller global buffers hold before the first step. The bytes of accesses and spans apply to it
          type: array
          items:
            type: object
            required: [space, address, bytes]
            properties:
              space: {$ref: "#/components/schemas/Space"}
              address: {type: integer}
              bytes: {$ref: "#/components/schemas/Bytes"}
        ub: {$ref: "#/components/schemas/UbMap"}
        functions:
          description: The first SIMT functions that a hybrid kernel's block runs, all of whose threads have endings
          type: array
          items: {$ref: "#/components/schemas/Work"}
        queued:
          description: The work that has been issued before the first step, and has not ended
          type: array
          items: {$ref: "#/components/schemas/Work"}
        launch: {type: integer}
        kernel: {type: string}
        grid: {$ref: "#/components/schemas/Dim3"}
        block_dim: {$ref: "#/components/schemas/Dim3"}
        block: {$ref: "#/components/schemas/Dim3"}
        first: {description: The number of the first step listed, type: integer}
        total: {type: integer}
        more: {description: The block has more steps than total, type: boolean}
        variables_truncated: {description: "The block has more variables, or members of one, than are listed", type: boolean}
        focus: {description: The step of the requested finding or line, type: integer}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        objects:
          type: array
          items: {$ref: "#/components/schemas/MemoryObject"}
        variables:
          type: array
          items:
            type: object
            required: [name, function, type]
            properties:
              name: {type: string}
              function: {type: string}
              line: {description: "That of its declaration. Of two in scope with one name, the later hides the other", type: integer}
              depth: {description: Its level in a recursion, type: integer}
              type: {type: string}
              role: {type: string, enum: [local-tensor, global-tensor, register, mask]}
        start:
          type: array
          items:
            type: object
            required: [warp, exited, waiting, sets]
            properties:
              warp: {type: integer}
              call: {description: Set for a warp of the vector function that is running, type: integer}
              file: {type: string}
              line: {type: integer}
              exited: {type: integer}
              waiting: {type: integer}
              sets: {$ref: "#/components/schemas/Sets"}
        marks:
          type: array
          items: {$ref: "#/components/schemas/Mark"}
        endings:
          type: array
          items: {$ref: "#/components/schemas/Ending"}
        unrepeatable: {description: "Why these steps may not be those of the first run, if they may not", type: string}
        unrepeatable_zh: {description: The same in Chinese, type: string}
