openapi: 3.1.0
info:
  title: Porthole
  version: '1'
  description: Runs a sandbox's one stream, and acts on its display. api.md and agent.md are the guides to it. MCP is outside this API, and in mcp.md.
  license: { name: Apache-2.0, identifier: Apache-2.0 }
servers:
  - url: http://127.0.0.1:6080/api/v1
security:
  - token: []

paths:
  /:
    get:
      operationId: listRoutes
      summary: The gateway's version and routes
      responses:
        '200':
          description: The route table.
          content:
            application/json:
              schema:
                type: object
                required: [version, routes]
                properties:
                  version: { type: string }
                  routes:
                    type: array
                    items:
                      type: object
                      required: [method, path, fields]
                      properties:
                        method: { type: string }
                        path: { type: string }
                        fields: { type: array, items: { type: string } }
        default: { $ref: '#/components/responses/Error' }

  /stream:
    get:
      operationId: getStream
      summary: The stream, running or not
      responses:
        '200': { $ref: '#/components/responses/Stream' }
        default: { $ref: '#/components/responses/Error' }
    post:
      operationId: startStream
      summary: Start the stream
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                window:
                  $ref: '#/components/schemas/WindowName'
                  description: Null, or left out, for the desktop.
                require_auth:
                  type: boolean
                  description: True by default, unless the gateway has --no-auth.
                view_only:
                  type: boolean
                  description: Makes every link a view link. False cannot lift the gateway's --view-only.
                replace_unused:
                  type: boolean
                  description: First stop a stream that the gateway began by itself, if nobody is watching it.
      responses:
        '201': { $ref: '#/components/responses/Stream' }
        '404': { $ref: '#/components/responses/Error', description: '`window_not_found`' }
        '409':
          { $ref: '#/components/responses/Error', description: '`stream_running`, `no_composite`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }
    patch:
      operationId: switchStream
      summary: Stream another window, or the desktop, while viewers stay connected
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [window]
              properties:
                window:
                  $ref: '#/components/schemas/WindowName'
                  description: Null for the desktop.
      responses:
        '200': { $ref: '#/components/responses/Stream' }
        '404': { $ref: '#/components/responses/Error', description: '`window_not_found`' }
        '409': { $ref: '#/components/responses/Error', description: '`no_stream`, `no_composite`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }
    delete:
      operationId: stopStream
      summary: Stop the stream, closing its viewers with 4003 and ending its links
      responses:
        '204': { description: No stream is running now. }
        default: { $ref: '#/components/responses/Error' }

  /links:
    get:
      operationId: listLinks
      summary: The stream's links, the standing ones first, and then those to recordings
      responses:
        '200':
          description: The stream has no links while it does not run.
          content:
            application/json:
              schema:
                type: object
                required: [links]
                properties:
                  links: { type: array, items: { $ref: '#/components/schemas/Link' } }
        default: { $ref: '#/components/responses/Error' }
    post:
      operationId: makeLink
      summary: Make a link
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [role]
              properties:
                role: { $ref: '#/components/schemas/Role' }
                ttl_s: { type: [number, 'null'], minimum: 0.001, maximum: 31536000 }
                label: { type: [string, 'null'], description: At most 200 bytes. }
                single_use: { type: boolean, default: false }
                files:
                  {
                    type: boolean,
                    default: false,
                    description: The holder of this control link may move files while driving.,
                  }
                window:
                  $ref: '#/components/schemas/WindowName'
                  description: The link shows nothing while the stream has another target.
                recording:
                  type: [string, 'null']
                  description: The link replays this recording, and lasts a day by default.
      responses:
        '201':
          description: The link. In a view-only stream its role is `view`, whatever was asked.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Link' }
        '403':
          { $ref: '#/components/responses/Error', description: '`files_off`, `recordings_off`' }
        '404':
          {
            $ref: '#/components/responses/Error',
            description: '`window_not_found`, `recording_not_found`',
          }
        '409':
          $ref: '#/components/responses/Error'
          description: '`no_stream`, `auth_off`, `no_composite`'
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        '429': { $ref: '#/components/responses/Error', description: '`too_many_links`' }
        default: { $ref: '#/components/responses/Error' }

  /links/{id}:
    delete:
      operationId: revokeLink
      summary: Revoke a link, closing its viewers with 4001
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        '204':
          { description: 'The link is revoked. With signed links on, any id is taken for a `jti`.' }
        '429':
          {
            $ref: '#/components/responses/Error',
            description: '`too_many_links`, `too_many_waiting`',
          }
        '507': { $ref: '#/components/responses/Error', description: '`not_saved`' }
        '404': { $ref: '#/components/responses/Error', description: '`link_not_found`' }
        default: { $ref: '#/components/responses/Error' }

  /viewers:
    get:
      operationId: listViewers
      summary: Who is watching
      responses:
        '200':
          description: In the order in which they connected.
          content:
            application/json:
              schema:
                type: object
                required: [viewers]
                properties:
                  viewers: { type: array, items: { $ref: '#/components/schemas/Viewer' } }
        default: { $ref: '#/components/responses/Error' }

  /viewers/{id}:
    delete:
      operationId: removeViewer
      summary: Close one viewer with 4007. Its link stays good
      parameters:
        - { name: id, in: path, required: true, schema: { type: integer } }
      responses:
        '204': { description: The viewer is closed. }
        '404': { $ref: '#/components/responses/Error', description: '`viewer_not_found`' }
        default: { $ref: '#/components/responses/Error' }

  /windows:
    get:
      operationId: listWindows
      summary: The open application windows
      parameters:
        - name: class
          in: query
          description: Part of the class or the instance name, in any case.
          schema: { type: string }
        - name: title
          in: query
          description: Part of the title, in any case.
          schema: { type: string }
        - $ref: '#/components/parameters/Wait'
      responses:
        '200':
          description: Those that match. With `wait`, empty only once that time is up.
          content:
            application/json:
              schema:
                type: object
                required: [windows]
                properties:
                  windows: { type: array, items: { $ref: '#/components/schemas/Window' } }
        '429': { $ref: '#/components/responses/Error', description: '`too_many_waiting`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }

  /clipboard:
    get:
      operationId: getClipboard
      summary: The text on the sandbox's clipboard
      responses:
        '200':
          description: Empty if it holds no text.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Clipboard' }
        '413': { $ref: '#/components/responses/Error', description: '`clipboard_too_large`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        '504': { $ref: '#/components/responses/Error', description: '`clipboard_stuck`' }
        default: { $ref: '#/components/responses/Error' }
    put:
      operationId: setClipboard
      summary: Put text on the sandbox's clipboard
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Clipboard' }
      responses:
        '204': { description: The text is on the clipboard. }
        '413': { $ref: '#/components/responses/Error', description: '`clipboard_too_large`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }

  /control:
    get:
      operationId: getControl
      summary: Who is driving
      parameters:
        - $ref: '#/components/parameters/Wait'
      responses:
        '200':
          description: Who is driving. With `wait`, the answer comes after the next change.
          content:
            application/json:
              schema:
                type: object
                required: [holder, turn, viewer, private, request]
                properties:
                  holder: { enum: [agent, human] }
                  turn: { enum: [casual, held, null] }
                  viewer:
                    { type: [integer, 'null'], description: Null also while the driver is away. }
                  private: { type: boolean }
                  curtain_kept:
                    const: true
                    description: Present only while a turn that was broken off awaits its release.
                  request:
                    description: The request that is pending or active.
                    oneOf: [$ref: '#/components/schemas/Request', type: 'null']
        '429': { $ref: '#/components/responses/Error', description: '`too_many_waiting`' }
        default: { $ref: '#/components/responses/Error' }

  /control/requests:
    post:
      operationId: requestPerson
      summary: Ask a person to take over
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [reason]
              properties:
                reason: { type: string, description: Shown to viewers. At most 1000 bytes. }
                timeout_s: { type: number, minimum: 0.001, maximum: 86400, default: 600 }
                private: { type: boolean, default: true }
                keep_curtain:
                  type: boolean
                  default: false
                  description: If the turn ends unfinished, the curtain stays until /control/release.
      responses:
        '201': { $ref: '#/components/responses/Request' }
        '409':
          {
            $ref: '#/components/responses/Error',
            description: '`request_open`, `curtain_kept`, `no_stream`, `view_only`',
          }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }

  /control/requests/{id}:
    get:
      operationId: getRequest
      summary: How a request stands. With `wait`, after its next change, unless it has ended
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
        - $ref: '#/components/parameters/Wait'
      responses:
        '200': { $ref: '#/components/responses/Request' }
        '404': { $ref: '#/components/responses/Error', description: '`request_not_found`' }
        '429': { $ref: '#/components/responses/Error', description: '`too_many_waiting`' }
        default: { $ref: '#/components/responses/Error' }
    delete:
      operationId: cancelRequest
      summary: Cancel a request, and end its turn. One that has ended stays as it is
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        '200': { $ref: '#/components/responses/Request' }
        '404': { $ref: '#/components/responses/Error', description: '`request_not_found`' }
        default: { $ref: '#/components/responses/Error' }

  /control/release:
    post:
      operationId: releaseControl
      summary: End any turn and any request
      responses:
        '204': { description: The agent holds control. }
        default: { $ref: '#/components/responses/Error' }

  /input:
    post:
      operationId: sendInput
      summary: Run a batch of actions
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [actions]
              properties:
                actions: { type: array, items: { $ref: '#/components/schemas/Action' } }
                window:
                  $ref: '#/components/schemas/WindowName'
                  description: It is raised and focused first, and points are relative to its content.
                size: { $ref: '#/components/schemas/PictureSize' }
                epoch: { $ref: '#/components/schemas/Epoch' }
      responses:
        '204': { description: The X server has every event. }
        '404':
          {
            $ref: '#/components/responses/Error',
            description: '`window_not_found`, `file_not_found`',
          }
        '409':
          {
            $ref: '#/components/responses/Error',
            description: '`window_unreachable`, `no_composite`, `screen_stale`, `cannot_type`, `element_gone`, `element_covered`, `element_disabled`, `element_unsuited`, `not_a_file`',
          }
        '403':
          {
            $ref: '#/components/responses/Error',
            description: '`browser_off`, `files_off`, `outside_root`, `permission_denied`',
          }
        '504': { $ref: '#/components/responses/Error', description: '`page_stuck`' }
        '413': { $ref: '#/components/responses/Error', description: '`batch_too_large`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '429': { $ref: '#/components/responses/Error', description: '`too_many_waiting`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }

  /computer:
    post:
      operationId: runModelAction
      summary: Run an action as a model wrote it, and get the settled picture
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [dialect, action]
              properties:
                dialect: { enum: [anthropic, openai, gemini] }
                action: { type: [object, array], description: "The model's own JSON." }
                size: { $ref: '#/components/schemas/PictureSize' }
                epoch: { $ref: '#/components/schemas/Epoch' }
                settle_ms: { type: number, minimum: 1, maximum: 60000, default: 50 }
      responses:
        '200':
          description: The action has run.
          content:
            application/json:
              schema:
                type: object
                required: [image, text, epoch, settled, changed]
                properties:
                  image: { type: string, description: 'A PNG, in base64.' }
                  text:
                    {
                      type: string,
                      description: 'Where the pointer is, if that was asked; otherwise empty.',
                    }
                  epoch: { $ref: '#/components/schemas/Epoch' }
                  settled: { type: boolean, description: False if the screen was still changing. }
                  changed:
                    { type: boolean, description: Whether the screen changed after the action. }
        '409':
          { $ref: '#/components/responses/Error', description: '`screen_stale`, `cannot_type`' }
        '413': { $ref: '#/components/responses/Error', description: '`batch_too_large`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '429': { $ref: '#/components/responses/Error', description: '`too_many_waiting`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }

  /screen:
    get:
      operationId: getScreen
      summary: The desktop's size, and where the pointer is
      responses:
        '200':
          description: The pointer is null during a private turn.
          content:
            application/json:
              schema:
                type: object
                required: [width, height, pointer]
                properties:
                  width: { type: integer }
                  height: { type: integer }
                  pointer:
                    type: [object, 'null']
                    required: [x, y]
                    properties: { x: { type: integer }, y: { type: integer } }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }

  /screenshot:
    get:
      operationId: getScreenshot
      summary: A picture of the desktop or of a window
      parameters:
        - { name: format, in: query, schema: { enum: [png, jpeg], default: png } }
        - {
            name: quality,
            in: query,
            schema: { type: integer, minimum: 1, maximum: 100, default: 85 },
          }
        - { name: window, in: query, schema: { $ref: '#/components/schemas/WindowName' } }
        - { name: pointer, in: query, schema: { type: boolean, default: false } }
        - { name: width, in: query, schema: { type: integer, minimum: 1, maximum: 8192 } }
        - { name: height, in: query, schema: { type: integer, minimum: 1, maximum: 8192 } }
        - { name: region, in: query, schema: { type: string, examples: ['0,0,640,400'] } }
        - name: settle_ms
          in: query
          description: First wait until the picture has been quiet this long.
          schema: { type: number, minimum: 0, maximum: 60000, default: 0 }
        - name: timeout_ms
          in: query
          description: Give up on quiet after this long. By default, `settle_ms` plus 5000.
          schema: { type: number, minimum: 0, maximum: 120000 }
        - { name: If-None-Match, in: header, schema: { type: string } }
      responses:
        '200':
          description: The picture.
          headers:
            ETag: { schema: { type: string } }
            Porthole-Epoch: { schema: { $ref: '#/components/schemas/Epoch' } }
            Porthole-Settled:
              description: False if the time ran out first.
              schema: { type: boolean }
          content: { image/png: {}, image/jpeg: {} }
        '304':
          { description: It is the picture that `If-None-Match` names. The headers are the same. }
        '404': { $ref: '#/components/responses/Error', description: '`window_not_found`' }
        '409':
          {
            $ref: '#/components/responses/Error',
            description: '`window_minimised`, `no_composite`',
          }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '429': { $ref: '#/components/responses/Error', description: '`too_many_waiting`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }

  /launch:
    post:
      operationId: launch
      summary: Start a program on the display
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [command]
              properties:
                command: { type: array, items: { type: string }, minItems: 1 }
                wait_s:
                  {
                    type: number,
                    minimum: 0,
                    maximum: 3600,
                    description: How long to wait for its window.,
                  }
      responses:
        '201':
          description: It has started.
          content:
            application/json:
              schema:
                type: object
                required: [pid, window]
                properties:
                  pid: { type: integer }
                  window:
                    {
                      $ref: '#/components/schemas/WindowId',
                      description: Null if none came within `wait_s`.,
                    }
        '403': { $ref: '#/components/responses/Error', description: '`launch_off`' }
        '422':
          { $ref: '#/components/responses/Error', description: '`launch_failed`, `program_exited`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '429': { $ref: '#/components/responses/Error', description: '`too_many_waiting`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        default: { $ref: '#/components/responses/Error' }

  /page:
    get:
      operationId: readPage
      summary: The page that the browser shows, as text. page.md is the guide
      parameters:
        - {
            name: scope,
            in: query,
            schema:
              &scope {
                enum: [viewport, page],
                description: 'By default `viewport`, and `page` with `find`.',
              },
          }
        - {
            name: find,
            in: query,
            schema:
              &find { type: string, description: 'Only the lines that hold this, ignoring case.' },
          }
        - {
            name: settle_ms,
            in: query,
            schema:
              &settle {
                type: number,
                minimum: 0,
                maximum: 30000,
                description: First wait until the page has not changed for this long.,
              },
          }
        - { name: If-None-Match, in: header, schema: { type: string } }
      responses:
        '200': { $ref: '#/components/responses/Page' }
        '304': { description: The page has the `ETag` that was given. }
        '403': { $ref: '#/components/responses/Error', description: '`browser_off`' }
        '409': { $ref: '#/components/responses/Error', description: '`page_crashed`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '503':
          {
            $ref: '#/components/responses/Error',
            description: '`browser_unavailable`, `display_lost`',
          }
        '504': { $ref: '#/components/responses/Error', description: '`page_stuck`' }
        default: { $ref: '#/components/responses/Error' }
    post:
      operationId: navigate
      summary: Send the browser somewhere, and read the page once it has settled
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                url: { type: string }
                new_tab: { type: boolean, default: false }
                go: { enum: [back, forward, reload, close], description: In place of `url`. }
                scope: *scope
                find: *find
                settle_ms: *settle
      responses:
        '200': { $ref: '#/components/responses/Page' }
        '403': { $ref: '#/components/responses/Error', description: '`browser_off`' }
        '409': { $ref: '#/components/responses/Error', description: '`page_crashed`, `no_history`' }
        '422': { $ref: '#/components/responses/Error', description: '`load_failed`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '503':
          {
            $ref: '#/components/responses/Error',
            description: '`browser_unavailable`, `display_lost`',
          }
        '504': { $ref: '#/components/responses/Error', description: '`page_stuck`' }
        default: { $ref: '#/components/responses/Error' }

  /commands:
    get:
      operationId: listCommands
      summary: The commands that run, and the last 64 that ended
      responses:
        '200':
          description: The oldest first, without their output.
          content:
            application/json:
              schema:
                type: object
                required: [commands]
                properties:
                  commands: { type: array, items: { $ref: '#/components/schemas/Command' } }
        '403': { $ref: '#/components/responses/Error', description: '`commands_off`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        default: { $ref: '#/components/responses/Error' }
    post:
      operationId: runCommand
      summary: Run a command. commands.md is the guide
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [command]
              properties:
                command:
                  {
                    type: [string, array],
                    items: { type: string },
                    description: 'A string goes to `bash -lc`, a list to no shell.',
                  }
                cwd: { type: string }
                env: { type: object, additionalProperties: { type: string } }
                stdin: { type: string, description: At most 8 MiB. }
                stdin_base64: { type: string, description: 'Any bytes, in place of `stdin`.' }
                keep_stdin_open: { type: boolean, default: false }
                timeout_s:
                  {
                    type: number,
                    minimum: 0,
                    description: '0 for none. By default 60, and none in the background.',
                  }
                background: { type: boolean, default: false }
                hold_output:
                  {
                    type: boolean,
                    default: false,
                    description: The command waits for its output to be read.,
                  }
                encoding: { $ref: '#/components/schemas/Encoding' }
      responses:
        '200':
          description: It has exited.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Command' }
        '201':
          description: It has started in the background.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Command' }
        '403': { $ref: '#/components/responses/Error', description: '`commands_off`' }
        '422': { $ref: '#/components/responses/Error', description: '`command_failed`' }
        '503': { $ref: '#/components/responses/Error', description: '`command_interrupted`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '429':
          { $ref: '#/components/responses/Error', description: '`too_many_commands`, `stdin_full`' }
        default: { $ref: '#/components/responses/Error' }

  /commands/{id}:
    get:
      operationId: getCommand
      summary: A command, with its output since `after`
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
        - name: after
          in: query
          description: The `next` of the answer before.
          schema: { type: integer, minimum: 0, default: 0 }
        - $ref: '#/components/parameters/Wait'
        - { name: encoding, in: query, schema: { $ref: '#/components/schemas/Encoding' } }
      responses:
        '200':
          description: Once `running` is false, no more output follows.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Command' }
        '403': { $ref: '#/components/responses/Error', description: '`commands_off`' }
        '404': { $ref: '#/components/responses/Error', description: '`command_not_found`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        default: { $ref: '#/components/responses/Error' }
    delete:
      operationId: killCommand
      summary: Kill a command's process group
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        '204': { description: It has ended. Its output can still be read. }
        '403': { $ref: '#/components/responses/Error', description: '`commands_off`' }
        '404': { $ref: '#/components/responses/Error', description: '`command_not_found`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '504': { $ref: '#/components/responses/Error', description: '`command_stuck`' }
        default: { $ref: '#/components/responses/Error' }

  /commands/{id}/stdin:
    post:
      operationId: writeToCommand
      summary: Send more to a command that was started with `keep_stdin_open`
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                stdin: { type: string, description: At most 8 MiB. }
                stdin_base64: { type: string, description: 'Any bytes, in place of `stdin`.' }
                close: { type: boolean, default: false }
      responses:
        '204': { description: It is queued. }
        '403': { $ref: '#/components/responses/Error', description: '`commands_off`' }
        '404': { $ref: '#/components/responses/Error', description: '`command_not_found`' }
        '409': { $ref: '#/components/responses/Error', description: '`stdin_closed`' }
        '423': { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '429': { $ref: '#/components/responses/Error', description: '`stdin_full`' }
        default: { $ref: '#/components/responses/Error' }

  /files:
    get:
      operationId: download
      summary: A file's bytes. files.md is the guide
      parameters:
        - $ref: '#/components/parameters/Path'
        - $ref: '#/components/parameters/PathHex'
        - { name: Range, in: header, schema: { type: string, examples: [bytes=100-] } }
      responses:
        '200': { description: The file., content: { application/octet-stream: {} } }
        '206': { description: The range., content: { application/octet-stream: {} } }
        '416': { $ref: '#/components/responses/Error', description: '`bad_range`' }
        '403':
          &file403 {
            $ref: '#/components/responses/Error',
            description: '`files_off`, `outside_root`, `permission_denied`',
          }
        '404': &file404 { $ref: '#/components/responses/Error', description: '`file_not_found`' }
        '409':
          &file409 {
            $ref: '#/components/responses/Error',
            description: '`not_a_file`, `not_a_folder`, `file_exists`, `folder_not_empty`',
          }
        '423': &file423 { $ref: '#/components/responses/Error', description: '`human_in_control`' }
        '500': &file500 { $ref: '#/components/responses/Error', description: '`file_error`' }
        '504': &file504 { $ref: '#/components/responses/Error', description: '`disk_stuck`' }
        default: { $ref: '#/components/responses/Error' }
    put:
      operationId: upload
      summary: Write a file, whole or not at all
      parameters:
        - $ref: '#/components/parameters/Path'
        - $ref: '#/components/parameters/PathHex'
        - { name: overwrite, in: query, schema: { type: boolean, default: true } }
      requestBody: { content: { application/octet-stream: {} } }
      responses:
        '201':
          description: The file is new.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/FileEntry' }
        '204': { description: It has replaced another. }
        '408': { $ref: '#/components/responses/Error', description: '`upload_stalled`' }
        '403': *file403
        '404': *file404
        '409': *file409
        '423': *file423
        '500': *file500
        '504': *file504
        '507': { $ref: '#/components/responses/Error', description: '`disk_full`' }
        default: { $ref: '#/components/responses/Error' }
    delete:
      operationId: removeFile
      summary: Remove a file, a link or a folder
      parameters:
        - $ref: '#/components/parameters/Path'
        - $ref: '#/components/parameters/PathHex'
        - { name: recursive, in: query, schema: { type: boolean, default: false } }
      responses:
        '204': { description: It is gone. }
        '403': *file403
        '404': *file404
        '409': *file409
        '423': *file423
        '500': *file500
        '504': *file504
        default: { $ref: '#/components/responses/Error' }

  /files/list:
    get:
      operationId: listFiles
      summary: What is in a folder, which by default is the root
      parameters:
        - $ref: '#/components/parameters/Path'
        - $ref: '#/components/parameters/PathHex'
        - { name: depth, in: query, schema: { type: integer, minimum: 1, maximum: 32, default: 1 } }
      responses:
        '200':
          description: Sorted by path.
          content:
            application/json:
              schema:
                type: object
                required: [path, entries, truncated]
                properties:
                  path: { type: string }
                  entries: { type: array, items: { $ref: '#/components/schemas/FileEntry' } }
                  truncated: { type: boolean }
        '403': *file403
        '404': *file404
        '409': *file409
        '423': *file423
        '500': *file500
        '504': *file504
        default: { $ref: '#/components/responses/Error' }

  /files/info:
    get:
      operationId: getFileInfo
      summary: One file, link or folder
      parameters:
        - $ref: '#/components/parameters/Path'
        - $ref: '#/components/parameters/PathHex'
      responses:
        '200':
          description: Its entry.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/FileEntry' }
        '403': *file403
        '404': *file404
        '409': *file409
        '423': *file423
        '500': *file500
        '504': *file504
        default: { $ref: '#/components/responses/Error' }

  /files/folder:
    post:
      operationId: makeFolder
      summary: Make a folder, and those above it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                path: { type: string }
                path_hex: { type: string }
      responses:
        '201':
          description: It is new.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/FileEntry' }
        '204': { description: It was there. }
        '403': *file403
        '404': *file404
        '409': *file409
        '423': *file423
        '500': *file500
        '504': *file504
        '507': { $ref: '#/components/responses/Error', description: '`disk_full`' }
        default: { $ref: '#/components/responses/Error' }

  /files/move:
    post:
      operationId: moveFile
      summary: Give a file or a folder another path
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                path: { type: string }
                path_hex: { type: string }
                to: { type: string }
                to_hex: { type: string }
      responses:
        '200':
          description: Its new entry.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/FileEntry' }
        '403': *file403
        '404': *file404
        '409': *file409
        '423': *file423
        '500': *file500
        '504': *file504
        '507': { $ref: '#/components/responses/Error', description: '`disk_full`' }
        default: { $ref: '#/components/responses/Error' }

  /recordings:
    get:
      operationId: listRecordings
      summary: The recordings in --record-dir, the newest first. recordings.md is the guide
      responses:
        '200':
          description: The recordings.
          content:
            application/json:
              schema:
                type: object
                required: [recordings]
                properties:
                  recordings: { type: array, items: { $ref: '#/components/schemas/Recording' } }
        '403':
          &recordingsOff {
            $ref: '#/components/responses/Error',
            description: '`recordings_off`, `permission_denied`',
          }
        '500': *file500
        '504': *file504
        default: { $ref: '#/components/responses/Error' }
    post:
      operationId: startRecording
      summary: Start a recording, and answer once its first frame is written
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                window:
                  $ref: '#/components/schemas/WindowName'
                  description: The only window to show. By default it shows what the stream does.
                label: { type: [string, 'null'], description: At most 200 bytes. }
      responses:
        '201': { $ref: '#/components/responses/Recording' }
        '403': *recordingsOff
        '404': { $ref: '#/components/responses/Error', description: '`window_not_found`' }
        '409': { $ref: '#/components/responses/Error', description: '`no_composite`' }
        '423': *file423
        '429': { $ref: '#/components/responses/Error', description: '`too_many_recordings`' }
        '503': { $ref: '#/components/responses/Error', description: '`display_lost`' }
        '507':
          &recordingFailed {
            $ref: '#/components/responses/Error',
            description: '`recording_failed`',
          }
        default: { $ref: '#/components/responses/Error' }

  /recordings/{id}:
    get:
      operationId: getRecording
      summary: One recording
      parameters: &recordingId
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        '200': { $ref: '#/components/responses/Recording' }
        '403': *recordingsOff
        '404':
          &noRecording {
            $ref: '#/components/responses/Error',
            description: '`recording_not_found`',
          }
        '504': *file504
        default: { $ref: '#/components/responses/Error' }
    delete:
      operationId: removeRecording
      summary: Remove a recording's files, and revoke its links
      parameters: *recordingId
      responses:
        '204': { description: It is gone. }
        '403': *recordingsOff
        '404': *noRecording
        '409':
          &stillRecording { $ref: '#/components/responses/Error', description: '`still_recording`' }
        '504': *file504
        default: { $ref: '#/components/responses/Error' }

  /recordings/{id}/stop:
    post:
      operationId: stopRecording
      summary: Stop a recording, and answer once its files are whole. It may have ended already
      parameters: *recordingId
      responses:
        '200': { $ref: '#/components/responses/Recording' }
        '403': *recordingsOff
        '404': *noRecording
        '409': *stillRecording
        '504': *file504
        '507': *recordingFailed
        default: { $ref: '#/components/responses/Error' }

  /recordings/{id}/video.mp4:
    get:
      operationId: getRecordingVideo
      summary: The video, also while it grows. The header Porthole-Recording-State has its state
      parameters: &recordingFile
        - { name: id, in: path, required: true, schema: { type: string } }
        - { name: Range, in: header, schema: { type: string, examples: [bytes=100-] } }
      responses:
        '200': { description: The file., content: { video/mp4: {} } }
        '206': { description: The range., content: { video/mp4: {} } }
        '403': *recordingsOff
        '404': *noRecording
        '416': &badRange { $ref: '#/components/responses/Error', description: '`bad_range`' }
        '504': *file504
        default: { $ref: '#/components/responses/Error' }

  /recordings/{id}/timeline.jsonl:
    get:
      operationId: getRecordingTimeline
      summary: The timeline, in the same way
      parameters: *recordingFile
      responses:
        '200': { description: The file., content: { application/jsonl: {} } }
        '206': { description: The range., content: { application/jsonl: {} } }
        '403': *recordingsOff
        '404': *noRecording
        '416': *badRange
        '504': *file504
        default: { $ref: '#/components/responses/Error' }

  /metrics:
    get:
      operationId: getMetrics
      summary: Counters in Prometheus's text format. Also at /metrics, outside the API's prefix
      responses:
        '200': { description: The counters., content: { text/plain: {} } }
        default: { $ref: '#/components/responses/Error' }

  /events:
    get:
      operationId: listEvents
      summary: What has happened
      parameters:
        - name: after
          in: query
          description: The `last_seq` of the answer before.
          schema: { type: integer, minimum: 0, default: 0 }
        - $ref: '#/components/parameters/Wait'
      responses:
        '200':
          description: The events after `after`, the oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [events, last_seq, missed]
                properties:
                  events: { type: array, items: { $ref: '#/components/schemas/Event' } }
                  last_seq: { type: integer }
                  missed:
                    type: integer
                    description: How many came after `after` but are no longer among the 1024 kept.
        '410': { $ref: '#/components/responses/Error', description: '`events_restarted`' }
        '429': { $ref: '#/components/responses/Error', description: '`too_many_waiting`' }
        default: { $ref: '#/components/responses/Error' }

components:
  securitySchemes:
    token: { type: http, scheme: bearer }

  parameters:
    Wait:
      name: wait
      in: query
      description: Seconds to hold the request while there is nothing to say.
      schema: { type: number, minimum: 0, maximum: 3600, default: 0 }
    Path:
      name: path
      in: query
      description: Relative to `--files-root`, or absolute and inside it.
      schema: { type: string }
    PathHex:
      name: path_hex
      in: query
      description: The path's bytes in hexadecimal, in place of `path`. A name with CR or LF needs it.
      schema: { type: string }

  responses:
    Stream:
      description: The stream.
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Stream' }
    Request:
      description: The request.
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Request' }
    Recording:
      description: The recording.
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Recording' }
    Page:
      description: The page.
      content:
        application/json:
          schema:
            type: object
            required: [url, origin, title, text, epoch, truncated, settled]
            properties:
              url:
                {
                  type: [string, 'null'],
                  description: 'Null while a dialog is open, as is the title.',
                }
              origin: { type: [string, 'null'], description: Null for a page that has none. }
              title: { type: [string, 'null'] }
              text: { type: string }
              epoch: { $ref: '#/components/schemas/Epoch' }
              truncated: { type: boolean }
              settled: { type: boolean, description: False if it was still loading or changing. }
    Error:
      description: >-
        Any route can answer 400 `bad_request`, 401 `unauthorized`, 413 `body_too_large` and 429
        `too_many_tries` or `too_many_waiting`. What the agent's token may not do is 403 `forbidden`.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error:
                type: object
                required: [code, message]
                properties:
                  code: { type: string }
                  message: { type: string, description: The cause and the remedy. }
                  completed:
                    { type: integer, description: How many actions ran before a batch stopped. }
                  typed:
                    {
                      type: integer,
                      description: How many characters of the next action were typed.,
                    }
                  pid:
                    { type: integer, description: The program that was started despite the error. }
                  id: { type: string, description: The command that goes on despite the error. }

  schemas:
    Role: { enum: [view, control] }
    Time: { type: string, format: date-time }
    WindowId: { type: [integer, 'null'] }
    WindowName:
      type: [integer, string, 'null']
      description: An id, as a number or as decimal or `0x` text, or `active`.

    Stream:
      type: object
      required: [running, window, minimised, width, height, viewers, require_auth, view_only, links]
      properties:
        running: { type: boolean }
        window: { $ref: '#/components/schemas/WindowId', description: Null for the desktop. }
        minimised: { type: boolean }
        width: { type: integer, description: 0 while the display is away. }
        height: { type: integer }
        viewers: { type: integer }
        require_auth: { type: boolean }
        view_only: { type: boolean }
        links:
          type: object
          description: The standing links. Each is null once revoked, and `view` is null without auth.
          required: [control, view]
          properties:
            control: { oneOf: [$ref: '#/components/schemas/Link', type: 'null'] }
            view: { oneOf: [$ref: '#/components/schemas/Link', type: 'null'] }

    Link:
      type: object
      required: [id, role, key, url, expires_at, label, single_use, used, window, signed]
      properties:
        id: { type: string, description: Not a secret. }
        role: { $ref: '#/components/schemas/Role' }
        key: { type: [string, 'null'], description: Null for a signed link. }
        url: { type: [string, 'null'] }
        signed:
          { type: boolean, description: Signed links are listed only once they have been used. }
        expires_at: { oneOf: [$ref: '#/components/schemas/Time', type: 'null'] }
        label: { type: [string, 'null'] }
        single_use: { type: boolean }
        used: { type: boolean, description: 'It is single-use, and its one viewer has come in.' }
        files: { type: boolean, description: Only with `--files-root`. }
        recording: { type: [string, 'null'], description: Only with `--record-dir`. }
        window: { $ref: '#/components/schemas/WindowId' }

    Viewer:
      type: object
      required:
        [id, role, link, label, address, forwarded_for, joined_at, rtt_ms, bytes_per_s, tier]
      properties:
        id: { type: integer }
        role: { $ref: '#/components/schemas/Role' }
        link: { type: [string, 'null'] }
        label: { type: [string, 'null'] }
        address: { type: string }
        forwarded_for:
          type: [string, 'null']
          description: Its X-Forwarded-For header, which only your own proxy can make true.
        joined_at: { $ref: '#/components/schemas/Time' }
        rtt_ms: { type: [number, 'null'], description: Null until it has been measured. }
        bytes_per_s: { type: integer }
        tier:
          {
            type: integer,
            minimum: 0,
            description: 0 is the best quality. A viewer whose connection is full gets a higher tier.,
          }

    Window:
      type: object
      description: The box is its content on the screen, without frame or shadow.
      required: [id, title, class, pid, x, y, width, height, active, minimised]
      properties:
        id: { type: integer }
        title: { type: string }
        class: { type: string }
        pid: { type: [integer, 'null'], description: As the window claims it. }
        x: { type: integer }
        y: { type: integer }
        width: { type: integer }
        height: { type: integer }
        active: { type: boolean }
        minimised: { type: boolean }

    Request:
      type: object
      required: [id, state, reason, private, cause]
      properties:
        id: { type: string }
        state: { enum: [pending, active, done, declined, timed_out, cancelled] }
        reason: { type: string }
        private: { type: boolean }
        cause:
          {
            type: [string, 'null'],
            description: Why the request ended. takeover.md lists the causes.,
          }

    Action:
      type: object
      description: agent.md says which type takes which fields.
      required: [type]
      properties:
        type:
          {
            enum:
              [
                move,
                click,
                mouse_down,
                mouse_up,
                drag,
                scroll,
                type,
                key,
                key_down,
                key_up,
                wait,
                select,
                upload,
              ],
          }
        x: { type: number }
        y: { type: number }
        element: { type: integer, description: A number from the page's text. page.md says more. }
        clear: { type: boolean, default: false }
        option: { type: string }
        paths: { type: array, items: { type: string }, minItems: 1, maxItems: 100 }
        button: { type: [string, integer], default: left }
        count: { type: integer, minimum: 1, maximum: 100, default: 1 }
        from: { type: array, items: { type: number }, minItems: 2, maxItems: 2 }
        to: { type: array, items: { type: number }, minItems: 2, maxItems: 2 }
        amount:
          { type: integer, minimum: -1000, maximum: 1000, description: Positive is up or left. }
        horizontal: { type: boolean, default: false }
        text: { type: string }
        keys: { type: string, examples: [ctrl+c, Down Down] }
        modifiers: { type: string, examples: [ctrl+shift] }
        path:
          {
            type: array,
            items: { type: array, items: { type: number } },
            minItems: 2,
            maxItems: 1000,
          }
        dx: { type: number, description: In pixels. Positive is right. }
        dy: { type: number, description: In pixels. Positive is down. }
        repeat: { type: integer, minimum: 1, maximum: 1000, default: 1 }
        hold_ms: { type: number, minimum: 0, maximum: 300000 }
        ms: { type: number, minimum: 0, maximum: 300000 }

    PictureSize:
      type: array
      description: The width and height of the picture that the points are in.
      items: { type: integer, minimum: 1, maximum: 8192 }
      minItems: 2
      maxItems: 2

    Epoch:
      type: integer
      description: It grows with each turn that a person takes. Input that names another is refused.

    Clipboard:
      type: object
      required: [text]
      properties:
        text: { type: string, description: At most 8 MiB. }

    Encoding:
      enum: [text, base64]
      default: text
      description: Of stdout and stderr. In text, U+FFFD stands for each byte that is not UTF-8.

    Command:
      type: object
      required: [id, pid, command, cwd, started_at, running, exit_code, signal, timed_out]
      properties:
        id: { type: string }
        pid: { type: integer }
        command: { type: [string, array], items: { type: string } }
        cwd: { type: string }
        started_at: { $ref: '#/components/schemas/Time' }
        running: { type: boolean }
        exit_code: { type: [integer, 'null'], description: Null unless it has exited by itself. }
        signal: { type: [integer, 'null'], description: The number of the one that ended it. }
        timed_out: { type: boolean }
        stdout: { type: string }
        stderr: { type: string }
        truncated: { type: boolean, description: Output before this was dropped. }
        next: { type: integer, description: The bytes of both streams so far. }

    FileEntry:
      type: object
      required: [name, path, path_hex, type, size, modified, mode, owner, group, symlink_target]
      properties:
        name: { type: string }
        path: { type: string, description: Absolute. }
        path_hex:
          {
            type: [string, 'null'],
            description: Null unless the path has CR or LF or is not UTF-8.,
          }
        type: { enum: [file, dir, other], description: Of what a link leads to. }
        size: { type: integer }
        modified: { $ref: '#/components/schemas/Time' }
        mode: { type: integer, description: The permission bits. }
        owner: { type: string }
        group: { type: string }
        symlink_target: { type: [string, 'null'] }

    Recording:
      type: object
      required: [id, state, started_at, label, window, duration_s, size, cause, error]
      properties:
        id: { type: string }
        state: { enum: [recording, stopped, interrupted, failed] }
        started_at: { oneOf: [$ref: '#/components/schemas/Time', type: 'null'] }
        label: { type: [string, 'null'] }
        window: { $ref: '#/components/schemas/WindowId' }
        duration_s: { type: number }
        size: { type: integer, description: 'Of both files, in bytes.' }
        cause: { type: [string, 'null'], description: Why it has stopped or failed. }
        error: { type: [string, 'null'] }

    Event:
      type: object
      description: api.md says which type has which fields. Later versions may add types.
      required: [seq, time, type]
      properties:
        seq: { type: integer }
        time: { $ref: '#/components/schemas/Time' }
        type:
          enum:
            - stream_started
            - stream_switched
            - stream_ended
            - window_minimised
            - window_restored
            - viewer_joined
            - viewer_left
            - link_created
            - link_revoked
            - link_expired
            - control_requested
            - control_taken
            - control_returned
            - control_request_ended
            - curtain_kept
            - display_lost
            - display_restored
            - recording_started
            - recording_ended
        reason: { type: string }
        window: { $ref: '#/components/schemas/WindowId' }
        require_auth: { type: boolean }
        view_only: { type: boolean }
        viewer: { type: [integer, 'null'] }
        request: { type: [string, 'null'] }
        turn: { enum: [casual, held] }
        private: { type: boolean }
        state: { type: string }
        cause: { type: string }
        role: { $ref: '#/components/schemas/Role' }
        link: { type: [string, 'null'] }
        label: { type: [string, 'null'] }
        address: { type: string }
        display: { type: string }
        recording: { type: string }
        error: { type: [string, 'null'] }
