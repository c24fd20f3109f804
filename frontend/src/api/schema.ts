// Generated from openapi.yaml by `make static`. Do not edit.
type Triple = readonly [number, number, number];
interface ArgumentList extends Array<Argument> {}
export interface paths {
    "/api/v1/runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Compile and run a whole program */
        post: operations["run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/launches": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Launch one kernel, with no host code */
        post: operations["launch"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/modules": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Compile or upload a kernel module, to launch it many times */
        post: operations["createModule"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/modules/{id}/listing": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        /** A module's instructions, with their source lines */
        get: operations["getListing"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/runs/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        /** The answer to a job, or how far it is */
        get: operations["getRun"];
        put?: never;
        post?: never;
        /** Cancel a job, unless it has finished, and give its answer */
        delete: operations["cancelRun"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/runs/{id}/events": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        /** A websocket with the job's events, from the first */
        get: operations["followRun"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/runs/{id}/trace": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        /** A finished run's timeline, which Perfetto opens */
        get: operations["getTrace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/runs/{id}/replay": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * The steps of one block of a finished run
         * @description The run is repeated under its seed, or under seed 0 if it had none.
         */
        post: operations["replay"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/runs/{id}/last-writer": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** What last wrote an element, up to a step */
        post: operations["lastWriter"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/files/text": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Decode a source file, however it was saved */
        post: operations["decodeText"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/files/read": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Read a buffer from a file, as the command line does */
        post: operations["readFile"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/files/write": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Write a buffer as a file, as the command line does */
        post: operations["writeFile"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/shares": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Keep a program and its settings */
        post: operations["createShare"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/shares/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        /** What was saved */
        get: operations["getShare"];
        put?: never;
        post?: never;
        /** Delete a share, with the operator's token */
        delete: operations["deleteShare"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/info": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The server's version and limits */
        get: operations["getInfo"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** This document */
        get: operations["getOpenAPI"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/healthz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Whether the server can take jobs
         * @description It cannot while NATS is out of reach or a stream has no leader. Probes do not count against a client's rate.
         */
        get: operations["getHealth"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Metrics for Prometheus */
        get: operations["getMetrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** @description Text by relative name. Those ending in .asc, .cpp, .cc or .cu are compiled; the rest can be included. */
        Files: {
            [key: string]: string;
        };
        /** @description Macros by name */
        Defines: {
            [key: string]: string | number;
        };
        /**
         * @default run
         * @enum {string}
         */
        Mode: "run" | "check" | "profile";
        /** @description Chooses one schedule, so that the run can be repeated. Check and profile default to 0. */
        Seed: number | string;
        /** @description Milliseconds to run for, at most the server's limit */
        Timeout: number;
        Dim3: Triple;
        Shape: number | ReadonlyArray<number>;
        RunRequest: {
            files: components["schemas"]["Files"];
            defines?: components["schemas"]["Defines"];
            /** @description The program's folder, in base64 by name. A name that ends in a slash is an empty folder. */
            inputs?: {
                [key: string]: string;
            };
            args?: string[];
            stdin?: string;
            mode?: components["schemas"]["Mode"];
            seed?: components["schemas"]["Seed"];
            timeout_ms?: components["schemas"]["Timeout"];
        };
        /** @description Has either module or files. A hybrid kernel takes no block, and any other needs one */
        LaunchRequest: {
            module?: string;
            files?: components["schemas"]["Files"];
            defines?: components["schemas"]["Defines"];
            /** @example scale<float> */
            kernel: string;
            grid: components["schemas"]["Shape"];
            block?: components["schemas"]["Shape"];
            dyn_ubuf_size?: number;
            args?: ArgumentList;
            /** @description What buffers should hold afterwards, by name. A number stands for all elements */
            expect?: {
                [key: string]: components["schemas"]["Buffer"] | components["schemas"]["Number"];
            };
            /** @description As in numpy.allclose. The default goes by the element type */
            rtol?: number;
            atol?: number;
            mode?: components["schemas"]["Mode"];
            seed?: components["schemas"]["Seed"];
            timeout_ms?: components["schemas"]["Timeout"];
        };
        ModuleRequest: {
            files: components["schemas"]["Files"];
            defines?: components["schemas"]["Defines"];
            /** @description Template kernels to compile */
            instantiate?: string[];
        };
        /** @description Any other fields are kept too */
        Share: {
            files: components["schemas"]["Files"];
        };
        /** @description A string can hold NaN, Infinity, -Infinity or a 64-bit integer */
        Number: number | string | boolean;
        /** @enum {string} */
        DType: "bool" | "int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32" | "uint64" | "float16" | "bfloat16" | "float32" | "float64";
        /** @description Has one of values, base64 (little-endian), length (zeros) and offset with bytes. The type defaults to the parameter's. */
        Buffer: {
            name?: string;
            dtype?: components["schemas"]["DType"];
            /** @description Extents, outermost first */
            shape?: number[];
            values?: components["schemas"]["Number"][];
            base64?: string;
            length?: components["schemas"]["Number"];
            /** @description Where it starts in the bytes after the JSON, in WithBuffers */
            offset?: number;
            /** @description How many of those bytes it has */
            bytes?: number;
        };
        /**
         * Format: binary
         * @description The JSON of a LaunchRequest or a Report, a zero byte, and the little-endian bytes that its buffers name. The answer to such a request has all its buffers so, and is plain JSON if they have no bytes.
         */
        WithBuffers: string;
        Argument: components["schemas"]["Number"] | components["schemas"]["Buffer"] | {
            fields: {
                [key: string]: components["schemas"]["Argument"];
            };
        } | ArgumentList;
        /** @enum {string} */
        FileFormat: "npy" | "csv" | "bin";
        Text: {
            text: string;
        };
        ReadFile: {
            buffer: components["schemas"]["Buffer"];
            shape: number[];
            /** @description What was skipped or converted */
            remark?: string;
        };
        WrittenFile: {
            base64: string;
        };
        Identified: {
            id: string;
        };
        Progress: {
            id: string;
            /** @enum {string} */
            status: "queued" | "compiling" | "running";
        };
        Problem: {
            status: number;
            title: string;
            detail: string;
            /**
             * @description The part of the request at fault
             * @example args[2].values[5]
             */
            field?: string;
            /**
             * @description The flag of the limit that was met
             * @example --max-source
             */
            limit?: string;
        };
        /** @enum {string} */
        Status: "ok" | "failed" | "fault" | "limit" | "compile-error" | "cancelled";
        Report: {
            id: string;
            version: number;
            status: components["schemas"]["Status"];
            /** @description Null if main did not return */
            exit_code: number | null;
            stdout: string;
            stderr: string;
            output_truncated?: boolean;
            findings: components["schemas"]["Finding"][];
            omitted_findings?: number;
            suppressed_findings?: number;
            /** @description Why this seeded run cannot be replayed faithfully, if it cannot */
            unrepeatable?: string;
            /** @description The same in Chinese */
            unrepeatable_zh?: string;
            launches: components["schemas"]["Launch"][];
            /** @description How many launches ran and are not listed */
            omitted_launches?: number;
            /** @description The files that a run wrote, in base64 */
            outputs?: {
                [key: string]: string;
            };
            /** @description A launch's buffers afterwards, in order */
            buffers?: components["schemas"]["Buffer"][];
        };
        /** @description A place in the source, or in a module without line tables a function and an offset */
        Location: {
            file?: string;
            line?: number;
            column?: number;
            function?: string;
            offset?: number;
            called_from?: components["schemas"]["Caller"];
        };
        /** @description For host code in a header, the innermost line outside headers that has led there */
        Caller: {
            file: string;
            line: number;
        };
        Finding: components["schemas"]["Location"] & {
            /** @example race */
            kind: string;
            /** @enum {string} */
            severity: "error" | "warning";
            message: string;
            /** @description The message in Chinese, if it has a translation */
            message_zh?: string;
            /**
             * @description What this side of a race does
             * @enum {string}
             */
            op?: "read" | "write";
            count?: number;
            /** @description The text of the line */
            source?: string;
            kernel?: string;
            /** @description Counts the run's launches from 0. Like block and thread, it is that of the first occurrence */
            launch?: number;
            block?: components["schemas"]["Dim3"];
            thread?: components["schemas"]["Dim3"];
            /**
             * @description In a hybrid kernel
             * @enum {string}
             */
            pipe?: "S" | "V" | "MTE2" | "MTE3";
            stack?: components["schemas"]["Location"][];
            mismatch?: components["schemas"]["Mismatch"];
            notes?: (components["schemas"]["Location"] & {
                message: string;
                /** @description The message in Chinese, if it has a translation */
                message_zh?: string;
                /**
                 * @description What this side of a race does
                 * @enum {string}
                 */
                op?: "read" | "write";
                source?: string;
                block?: components["schemas"]["Dim3"];
                thread?: components["schemas"]["Dim3"];
            })[];
        };
        /** @description How a buffer differs from its expected output. The finding's place, block and thread are those of the writer of first */
        Mismatch: {
            buffer: string;
            shape: number[];
            elements: number;
            differing: number;
            /** @description The differing elements that are NaN */
            nans?: number;
            largest_error: string;
            largest: components["schemas"]["WrongElement"];
            first: components["schemas"]["WrongElement"];
            /** @enum {string} */
            writer: "kernel" | "none" | "unknown";
            /** @description That of first on the device */
            address?: number;
            rtol: number;
            atol: number;
        };
        WrongElement: {
            /** @example z[3][17] */
            name: string;
            index: number[];
            dtype: components["schemas"]["DType"];
            got: string;
            wanted: string;
            /** @description In bytes from the buffer's start */
            offset: number;
        };
        Counters: {
            [key: string]: number;
        };
        Launch: {
            kernel: string;
            grid: components["schemas"]["Dim3"];
            block: components["schemas"]["Dim3"];
            dyn_ubuf_size: number;
            ms: number;
            /** @description The kernel is scalar code */
            hybrid?: boolean;
            /** @description Why a plain run could not use compiled code */
            interpreted?: string;
            /** @description The same in Chinese */
            interpreted_zh?: string;
            advice?: string[];
            /** @description The advice in Chinese */
            advice_zh?: string[];
            counters: components["schemas"]["Counters"];
            cost_terms?: components["schemas"]["Counters"];
            lines: components["schemas"]["LineProfile"][];
        };
        LineProfile: {
            file: string;
            line: number;
            counters: components["schemas"]["Counters"];
            source?: string;
            advice?: string[];
            /** @description The advice in Chinese */
            advice_zh?: string[];
            samples?: components["schemas"]["Sample"][];
        };
        /** @description A line's costliest access of one warp to one kind of memory */
        Sample: {
            /** @enum {string} */
            space: "global" | "shared";
            op: components["schemas"]["Op"];
            object?: string;
            /** @description A linear index */
            block: number;
            warp: number;
            mask: number;
            size: number;
            /** @description One for each lane of the mask */
            addresses: number[];
        };
        Module: {
            /** @description Only if the status is ok */
            id?: string;
            status: components["schemas"]["Status"];
            findings: components["schemas"]["Finding"][];
            kernels: components["schemas"]["Kernel"][];
        };
        Kernel: {
            name: string;
            params: components["schemas"]["Param"][];
            max_threads?: number;
            /** @description It is launched without a block */
            hybrid?: boolean;
            file?: string;
            line?: number;
        };
        Param: {
            name: string;
            /** @description As the source writes it */
            type: string;
            /** @description Whether it is a pointer */
            buffer?: boolean;
            /** @description Of a struct by value, or of the structs in an array */
            fields?: components["schemas"]["Param"][];
            /** @description Of an array within a struct */
            length?: number;
            /** @description The numbers in one element of a buffer, such as 4 for a float4, if more than 1 */
            width?: number;
            dtype?: components["schemas"]["DType"];
        };
        Listing: {
            truncated?: boolean;
            functions: {
                name: string;
                signature: string;
                instructions: {
                    offset: number;
                    depth: number;
                    text: string;
                    file?: string;
                    line?: number;
                }[];
            }[];
        };
        /** @description Times are milliseconds from the start of the run. Ignore types that you do not know. */
        Event: {
            /** @enum {string} */
            type: "queued" | "compiling" | "running" | "restarted";
        } | {
            /** @enum {string} */
            type: "stdout" | "stderr";
            text: string;
        } | {
            /** @enum {string} */
            type: "launch";
            launch: number;
            kernel: string;
            grid: components["schemas"]["Dim3"];
            block: components["schemas"]["Dim3"];
            dyn_ubuf_size?: number;
            hybrid?: boolean;
            stream: number;
            start: number;
        } | {
            /** @enum {string} */
            type: "blocks";
            launch: number;
            done: number;
            total: number;
            spans: components["schemas"]["BlockSpan"][];
        } | {
            /** @enum {string} */
            type: "cores";
            /** @description How many each core has run */
            blocks: number[];
            /** @description Those that came too fast to have events */
            omitted_launches?: number;
            /** @description The run has ended */
            final?: boolean;
        } | {
            /** @enum {string} */
            type: "tasks";
            omitted?: number;
            tasks: components["schemas"]["Task"][];
        } | {
            /** @enum {string} */
            type: "finding";
            finding: components["schemas"]["Finding"];
        } | {
            /** @enum {string} */
            type: "report";
            report: components["schemas"]["Report"] | components["schemas"]["Module"];
        } | {
            /** @enum {string} */
            type: "problem";
            problem: components["schemas"]["Problem"];
        };
        /** @description Count blocks that one core ran, between two linear indices */
        BlockSpan: {
            core: number;
            first: number;
            last: number;
            count: number;
            start: number;
            end: number;
        };
        /** @description Work in a stream, or a call of the host, whose stream is 0 */
        Task: {
            name: string;
            stream: number;
            start: number;
            end: number;
            launch?: number;
            bytes?: number;
            file?: string;
            line?: number;
        };
        /** @enum {string} */
        Space: "global" | "shared" | "local" | "constant";
        /** @enum {string} */
        Op: "read" | "write" | "atomic";
        ReplayRequest: {
            /** @description Counts the run's launches from 0 */
            launch?: number;
            block?: components["schemas"]["Dim3"];
            /** @description The first step wanted, or where a seek starts. The block is followed at least that far */
            from?: number;
            /** @description The most steps wanted */
            limit?: number;
            finding?: components["schemas"]["Finding"];
            seek?: components["schemas"]["Seek"];
            /** @description Asks what each call of a hybrid kernel's block touches in the Unified Buffer */
            footprints?: boolean;
        };
        /** @description Puts the window around the nearest step on a line */
        Seek: {
            file?: string;
            /** @description 0 is any line */
            line: number;
            warp?: number;
            /** @description In a hybrid kernel, this and warp only choose among the steps of SIMT functions */
            thread?: number;
            pipe?: components["schemas"]["Pipe"];
            /** @description That of a piece of work, whose steps alone match */
            call?: number;
            backward?: boolean;
        };
        WriterRequest: {
            launch?: number;
            block?: components["schemas"]["Dim3"];
            /** @description The last step to look at. Any beyond the block's last stands for its end */
            step?: number;
            /** @description Leaves out that step itself, but not what other blocks do before it */
            before?: boolean;
            space: components["schemas"]["Space"];
            /** @description The object's, with the element's offset added */
            address: number;
            dtype?: string;
            /** @description The owner of a local element */
            thread?: number;
            /** @description That of a local object */
            pipe?: string;
        };
        /**
         * @description Set only in a hybrid kernel
         * @enum {string}
         */
        Pipe: "S" | "V" | "MTE2" | "MTE3";
        /** Format: byte */
        Bytes: string;
        /**
         * @description A simt or simd function is the user's, and an operation the library's. A barrier on pipe S is one of all pipes
         * @enum {string}
         */
        WorkKind: "copy" | "operation" | "simt" | "simd" | "set-flag" | "wait-flag" | "barrier" | "lock" | "unlock";
        /** @description What the scalar code of a hybrid kernel has asked of a pipe with one call */
        Work: {
            /** @description Numbers the block's calls in the order of their issue, with gaps */
            call: number;
            kind: components["schemas"]["WorkKind"];
            pipe: components["schemas"]["Pipe"];
            /** @description That of a function, a flag or a mutex */
            name?: string;
            threads?: components["schemas"]["Dim3"];
            /** @description The step of scalar code that made the call */
            issued: number;
            file: string;
            line: number;
        };
        /** @description How a block of a hybrid kernel divides its Unified Buffer. All places are bytes from its start */
        UbMap: {
            /** @description The end of what the kernel may use. The data cache of its SIMT functions follows */
            usable: number;
            /** @description The start of what the system keeps */
            reserved: number;
            size: number;
            parts: components["schemas"]["UbPart"][];
            /** @description The block has more parts */
            truncated?: boolean;
            footprints?: components["schemas"]["Footprint"][];
        };
        /** @description A static array, the launch's dynamic size, or a buffer that scalar code has taken. Parts may overlap */
        UbPart: {
            /** @enum {string} */
            kind: "static" | "dynamic" | "buffer";
            start: number;
            size: number;
            /** @description That of an array, or those of the first tensors that have pointed into a buffer */
            names?: string[];
            file?: string;
            line?: number;
            /** @description The step that first takes a buffer */
            taken?: number;
        };
        /** @description When a call of scalar code is done, and what it touches in the Unified Buffer */
        Footprint: {
            /** @description As in a Work and in the trace */
            call: number;
            pipe: components["schemas"]["Pipe"];
            issued: number;
            /** @description Its first and its last, once it has started */
            steps?: number[];
            ended?: boolean;
            touches?: components["schemas"]["UbRange"][];
        };
        UbRange: {
            op: components["schemas"]["Op"];
            start: number;
            size: number;
            /** @description Only some of the bytes are touched */
            sparse?: boolean;
        };
        /** @description A run of bytes that a copy, a vector operation or a line of register code touches */
        Span: {
            op: components["schemas"]["Op"];
            object: number;
            offset: number;
            size: number;
            /** @description Only some of the bytes are touched */
            sparse?: boolean;
            bytes?: components["schemas"]["Bytes"];
        };
        /** @description One access to an element, by a thread, by the work of a pipe, or by the host call that is named */
        Touch: {
            op: components["schemas"]["Op"];
            host?: string;
            launch: number;
            kernel?: string;
            block: components["schemas"]["Dim3"];
            pipe?: components["schemas"]["Pipe"];
            work?: components["schemas"]["WorkKind"];
            /** @description The user's vector function */
            function?: string;
            thread: number;
            thread_index?: components["schemas"]["Dim3"];
            step: number;
            file?: string;
            line?: number;
            called_from?: components["schemas"]["Caller"];
            value: string;
        };
        /** @description One for each set bit of the mask, lowest first, or a single one if all are equal */
        LaneValues: string[];
        Assignment: {
            variable: number;
            mask: number;
            values: components["schemas"]["LaneValues"];
            /** @description The view that a tensor now is */
            object?: number;
            /** @description A register's lanes, a mask's bit for each byte of a register, or the first few elements of a tensor */
            elements?: string[];
        };
        /** @description New values of variables */
        Sets: components["schemas"]["Assignment"][];
        Access: {
            op: components["schemas"]["Op"];
            object: number;
            mask: number;
            size: number;
            offsets: number[];
            values: components["schemas"]["LaneValues"];
            old?: components["schemas"]["LaneValues"];
            bytes?: components["schemas"]["Bytes"];
        };
        /** @description One warp running one source line under one mask, or one piece of a pipe's work */
        Step: {
            warp: number;
            mask: number;
            file: string;
            line: number;
            function?: string;
            callers?: string[];
            barrier?: boolean;
            exited?: number;
            /** @description The variables whose scope some lanes have left. They come before the sets */
            drops?: {
                variable: number;
                mask: number;
            }[];
            sets?: components["schemas"]["Sets"];
            accesses?: components["schemas"]["Access"][];
            pipe?: components["schemas"]["Pipe"];
            /** @description That of the work that the step is part of. Scalar code has none */
            call?: number;
            work?: components["schemas"]["Work"];
            /** @description The work that scalar code queues here */
            issues?: components["schemas"]["Work"][];
            /** @description The calls that have ended before the next step */
            completes?: number[];
            spans?: components["schemas"]["Span"][];
        };
        MemoryObject: {
            name: string;
            space: components["schemas"]["Space"];
            /** @description For a view in a hybrid kernel, the function whose tensor or pointer parameter names it */
            function?: string;
            /** @description V for a local object of a vector function */
            pipe?: string;
            dtype: string;
            element_size: number;
            length: number;
            shape?: number[];
            address: number;
            /** @description The parts of an element that is a struct */
            members?: {
                name: string;
                offset: number;
                dtype: string;
            }[];
            initial?: string[];
        };
        /** @description Ties a finding to a step */
        Mark: {
            kind: string;
            message: string;
            /** @description The message in Chinese, if it has a translation */
            message_zh?: string;
            /**
             * @description What this side of a race does
             * @enum {string}
             */
            op?: "read" | "write";
            file: string;
            line: number;
            step: number;
            thread: number;
            object?: number;
            offset: number;
            /** @description That of the thread's SIMT function, in a hybrid kernel */
            call?: number;
            own?: components["schemas"]["Touch"];
            other?: components["schemas"]["Touch"];
        };
        /** @description When and why some lanes of a warp ended */
        Ending: {
            /** @description That of a SIMT function. In a hybrid kernel, the ending without one is the block's */
            call?: number;
            warp: number;
            mask: number;
            step: number;
            /** @description They touched neither global nor shared memory */
            idle?: boolean;
            /** @enum {string} */
            reason: "finished" | "left" | "fault" | "stopped";
            file: string;
            line: number;
        };
        /** @description The state after a step is start and each object's initial, with the steps up to it applied in order */
        Recording: {
            /** @description 1, or 2 for a hybrid kernel */
            version: number;
            /** @description The steps are those of a core's pipes, and memory stands for the objects' initial */
            hybrid?: boolean;
            /** @description What the Unified Buffer and the smaller global buffers hold before the first step. The bytes of accesses and spans apply to it */
            memory?: {
                space: components["schemas"]["Space"];
                address: number;
                bytes: components["schemas"]["Bytes"];
            }[];
            ub?: components["schemas"]["UbMap"];
            /** @description The first SIMT functions that a hybrid kernel's block runs, all of whose threads have endings */
            functions?: components["schemas"]["Work"][];
            /** @description The work that has been issued before the first step, and has not ended */
            queued?: components["schemas"]["Work"][];
            launch: number;
            kernel: string;
            grid: components["schemas"]["Dim3"];
            block_dim: components["schemas"]["Dim3"];
            block: components["schemas"]["Dim3"];
            /** @description The number of the first step listed */
            first: number;
            total: number;
            /** @description The block has more steps than total */
            more?: boolean;
            /** @description The block has more variables, or members of one, than are listed */
            variables_truncated?: boolean;
            /** @description The step of the requested finding or line */
            focus?: number;
            steps: components["schemas"]["Step"][];
            objects: components["schemas"]["MemoryObject"][];
            variables: {
                name: string;
                function: string;
                /** @description That of its declaration. Of two in scope with one name, the later hides the other */
                line?: number;
                /** @description Its level in a recursion */
                depth?: number;
                type: string;
                /** @enum {string} */
                role?: "local-tensor" | "global-tensor" | "register" | "mask";
            }[];
            start: {
                warp: number;
                /** @description Set for a warp of the vector function that is running */
                call?: number;
                file?: string;
                line?: number;
                exited: number;
                waiting: number;
                sets: components["schemas"]["Sets"];
            }[];
            marks: components["schemas"]["Mark"][];
            endings: components["schemas"]["Ending"][];
            /** @description Why these steps may not be those of the first run, if they may not */
            unrepeatable?: string;
            /** @description The same in Chinese */
            unrepeatable_zh?: string;
        };
    };
    responses: {
        /** @description The report, whatever became of the program */
        Report: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                "application/json": components["schemas"]["Report"];
            };
        };
        /** @description The job is in the queue */
        Accepted: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                "application/json": components["schemas"]["Identified"];
            };
        };
        /** @description What the job's own request would have answered, or its progress */
        State: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                "application/json": components["schemas"]["Report"] | components["schemas"]["Module"] | components["schemas"]["Progress"];
                "application/x-simtbox-buffers": components["schemas"]["WithBuffers"];
            };
        };
        /** @description A refusal (4xx, or 507 for a full store) or a failure of the server */
        Problem: {
            headers: {
                /** @description With 429 and 503, the seconds to wait. Past the allowance of --max-client-stored, that can be hours */
                "Retry-After"?: number;
                [name: string]: unknown;
            };
            content: {
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
    };
    parameters: {
        id: string;
        /** @description With false, the answer is a 202 at once. Otherwise a client that leaves cancels its job. */
        wait: boolean;
        format: components["schemas"]["FileFormat"];
    };
    requestBodies: {
        File: {
            content: {
                "application/octet-stream": string;
            };
        };
    };
    headers: never;
    pathItems: never;
}
export type Files = components['schemas']['Files'];
export type Defines = components['schemas']['Defines'];
export type Mode = components['schemas']['Mode'];
export type Seed = components['schemas']['Seed'];
export type Timeout = components['schemas']['Timeout'];
export type Dim3 = components['schemas']['Dim3'];
export type Shape = components['schemas']['Shape'];
export type RunRequest = components['schemas']['RunRequest'];
export type LaunchRequest = components['schemas']['LaunchRequest'];
export type ModuleRequest = components['schemas']['ModuleRequest'];
export type Share = components['schemas']['Share'];
export type Number = components['schemas']['Number'];
export type DType = components['schemas']['DType'];
export type Buffer = components['schemas']['Buffer'];
export type WithBuffers = components['schemas']['WithBuffers'];
export type Argument = components['schemas']['Argument'];
export type FileFormat = components['schemas']['FileFormat'];
export type Text = components['schemas']['Text'];
export type ReadFile = components['schemas']['ReadFile'];
export type WrittenFile = components['schemas']['WrittenFile'];
export type Identified = components['schemas']['Identified'];
export type Progress = components['schemas']['Progress'];
export type Problem = components['schemas']['Problem'];
export type Status = components['schemas']['Status'];
export type Report = components['schemas']['Report'];
export type Location = components['schemas']['Location'];
export type Caller = components['schemas']['Caller'];
export type Finding = components['schemas']['Finding'];
export type Mismatch = components['schemas']['Mismatch'];
export type WrongElement = components['schemas']['WrongElement'];
export type Counters = components['schemas']['Counters'];
export type Launch = components['schemas']['Launch'];
export type LineProfile = components['schemas']['LineProfile'];
export type Sample = components['schemas']['Sample'];
export type Module = components['schemas']['Module'];
export type Kernel = components['schemas']['Kernel'];
export type Param = components['schemas']['Param'];
export type Listing = components['schemas']['Listing'];
export type Event = components['schemas']['Event'];
export type BlockSpan = components['schemas']['BlockSpan'];
export type Task = components['schemas']['Task'];
export type Space = components['schemas']['Space'];
export type Op = components['schemas']['Op'];
export type ReplayRequest = components['schemas']['ReplayRequest'];
export type Seek = components['schemas']['Seek'];
export type WriterRequest = components['schemas']['WriterRequest'];
export type Pipe = components['schemas']['Pipe'];
export type Bytes = components['schemas']['Bytes'];
export type WorkKind = components['schemas']['WorkKind'];
export type Work = components['schemas']['Work'];
export type UbMap = components['schemas']['UbMap'];
export type UbPart = components['schemas']['UbPart'];
export type Footprint = components['schemas']['Footprint'];
export type UbRange = components['schemas']['UbRange'];
export type Span = components['schemas']['Span'];
export type Touch = components['schemas']['Touch'];
export type LaneValues = components['schemas']['LaneValues'];
export type Assignment = components['schemas']['Assignment'];
export type Sets = components['schemas']['Sets'];
export type Access = components['schemas']['Access'];
export type Step = components['schemas']['Step'];
export type MemoryObject = components['schemas']['MemoryObject'];
export type Mark = components['schemas']['Mark'];
export type Ending = components['schemas']['Ending'];
export type Recording = components['schemas']['Recording'];
export type ResponseReport = components['responses']['Report'];
export type ResponseAccepted = components['responses']['Accepted'];
export type ResponseState = components['responses']['State'];
export type ResponseProblem = components['responses']['Problem'];
export type ParameterId = components['parameters']['id'];
export type ParameterWait = components['parameters']['wait'];
export type ParameterFormat = components['parameters']['format'];
export type RequestBodyFile = components['requestBodies']['File'];
export type $defs = Record<string, never>;
export interface operations {
    run: {
        parameters: {
            query?: {
                /** @description With false, the answer is a 202 at once. Otherwise a client that leaves cancels its job. */
                wait?: components["parameters"]["wait"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RunRequest"];
            };
        };
        responses: {
            200: components["responses"]["Report"];
            202: components["responses"]["Accepted"];
            default: components["responses"]["Problem"];
        };
    };
    launch: {
        parameters: {
            query?: {
                /** @description With false, the answer is a 202 at once. Otherwise a client that leaves cancels its job. */
                wait?: components["parameters"]["wait"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["LaunchRequest"];
                "application/x-simtbox-buffers": components["schemas"]["WithBuffers"];
            };
        };
        responses: {
            /** @description The report, whatever became of the launch */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Report"];
                    "application/x-simtbox-buffers": components["schemas"]["WithBuffers"];
                };
            };
            202: components["responses"]["Accepted"];
            default: components["responses"]["Problem"];
        };
    };
    createModule: {
        parameters: {
            query?: {
                /** @description With false, the answer is a 202 at once. Otherwise a client that leaves cancels its job. */
                wait?: components["parameters"]["wait"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ModuleRequest"];
                "application/wasm": string;
            };
        };
        responses: {
            /** @description The module's kernels, or why there are none */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Module"];
                };
            };
            202: components["responses"]["Accepted"];
            default: components["responses"]["Problem"];
        };
    };
    getListing: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The listing */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Listing"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getRun: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: components["responses"]["State"];
            default: components["responses"]["Problem"];
        };
    };
    cancelRun: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: components["responses"]["State"];
            default: components["responses"]["Problem"];
        };
    };
    followRun: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Each text message is an event. The last is a report, or a problem if the request was wrong. */
            101: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Event"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getTrace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A file in the Chrome trace format */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        traceEvents: Record<string, never>[];
                    };
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    replay: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ReplayRequest"];
            };
        };
        responses: {
            /** @description A window of the block's steps */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Recording"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    lastWriter: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WriterRequest"];
            };
        };
        responses: {
            /** @description The write, or null if there was none */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        writer: components["schemas"]["Touch"] | null;
                    };
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    decodeText: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: components["requestBodies"]["File"];
        responses: {
            /** @description Its text, with plain line feeds */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Text"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    readFile: {
        parameters: {
            query: {
                /** @description The ending of the file's name: npy, npz, csv, tsv, txt, json, dat or bin */
                format: string;
                /** @description The parameter's type. CSV needs it; without it, .npy keeps its own and .bin gives bytes. */
                dtype?: components["schemas"]["DType"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: components["requestBodies"]["File"];
        responses: {
            /** @description A buffer to give to a launch: as values, or in base64 beyond 2,097,152 elements */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReadFile"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    writeFile: {
        parameters: {
            query: {
                format: components["parameters"]["format"];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Buffer"];
            };
        };
        responses: {
            /** @description The file */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WrittenFile"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    createShare: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Share"];
            };
        };
        responses: {
            /** @description It is stored */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Identified"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getShare: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The share as it was sent */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Share"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    deleteShare: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["parameters"]["id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is gone */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: components["responses"]["Problem"];
        };
    };
    getInfo: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Limits are named as their flags, in bytes, milliseconds or items */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        version: string;
                        limits: {
                            [key: string]: number;
                        };
                    };
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getOpenAPI: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description This document */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, never>;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getHealth: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It can */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getMetrics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The text exposition format */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
}
type FlattenedDeepRequired<T> = {
    [K in keyof T]-?: FlattenedDeepRequired<T[K] extends unknown[] | undefined | null ? Extract<T[K], unknown[]>[number] : T[K]>;
};
type ReadonlyArray<T> = [
    Exclude<T, undefined>
] extends [
    unknown[]
] ? Readonly<Exclude<T, undefined>> : Readonly<Exclude<T, undefined>[]>;
export const modeValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Mode"]> = ["run", "check", "profile"];
export const dTypeValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["DType"]> = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "bfloat16", "float32", "float64"];
export const fileFormatValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["FileFormat"]> = ["npy", "csv", "bin"];
export const progressStatusValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Progress"]["status"]> = ["queued", "compiling", "running"];
export const statusValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Status"]> = ["ok", "failed", "fault", "limit", "compile-error", "cancelled"];
export const findingSeverityValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Finding"]["severity"]> = ["error", "warning"];
export const findingOpValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Finding"]["op"]> = ["read", "write"];
export const findingPipeValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Finding"]["pipe"]> = ["S", "V", "MTE2", "MTE3"];
export const findingNotesOpValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Finding"]["notes"]["op"]> = ["read", "write"];
export const mismatchWriterValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Mismatch"]["writer"]> = ["kernel", "none", "unknown"];
export const sampleSpaceValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Sample"]["space"]> = ["global", "shared"];
export const eventOneOf0TypeValues: ReadonlyArray<Extract<FlattenedDeepRequired<components>["schemas"]["Event"], {
    type: unknown;
}>["type"]> = ["queued", "compiling", "running", "restarted"];
export const eventOneOf1TypeValues: ReadonlyArray<Extract<FlattenedDeepRequired<components>["schemas"]["Event"], {
    type: unknown;
}>["type"]> = ["stdout", "stderr"];
export const eventOneOf2TypeValues: ReadonlyArray<Extract<FlattenedDeepRequired<components>["schemas"]["Event"], {
    type: unknown;
}>["type"]> = ["launch"];
export const eventOneOf3TypeValues: ReadonlyArray<Extract<FlattenedDeepRequired<components>["schemas"]["Event"], {
    type: unknown;
}>["type"]> = ["blocks"];
export const eventOneOf4TypeValues: ReadonlyArray<Extract<FlattenedDeepRequired<components>["schemas"]["Event"], {
    type: unknown;
}>["type"]> = ["cores"];
export const eventOneOf5TypeValues: ReadonlyArray<Extract<FlattenedDeepRequired<components>["schemas"]["Event"], {
    type: unknown;
}>["type"]> = ["tasks"];
export const eventOneOf6TypeValues: ReadonlyArray<Extract<FlattenedDeepRequired<components>["schemas"]["Event"], {
    type: unknown;
}>["type"]> = ["finding"];
export const eventOneOf7TypeValues: ReadonlyArray<Extract<FlattenedDeepRequired<components>["schemas"]["Event"], {
    type: unknown;
}>["type"]> = ["report"];
export const eventOneOf8TypeValues: ReadonlyArray<Extract<FlattenedDeepRequired<components>["schemas"]["Event"], {
    type: unknown;
}>["type"]> = ["problem"];
export const spaceValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Space"]> = ["global", "shared", "local", "constant"];
export const opValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Op"]> = ["read", "write", "atomic"];
export const pipeValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Pipe"]> = ["S", "V", "MTE2", "MTE3"];
export const workKindValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["WorkKind"]> = ["copy", "operation", "simt", "simd", "set-flag", "wait-flag", "barrier", "lock", "unlock"];
export const ubPartKindValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["UbPart"]["kind"]> = ["static", "dynamic", "buffer"];
export const markOpValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Mark"]["op"]> = ["read", "write"];
export const endingReasonValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Ending"]["reason"]> = ["finished", "left", "fault", "stopped"];
export const recordingVariablesRoleValues: ReadonlyArray<FlattenedDeepRequired<components>["schemas"]["Recording"]["variables"]["role"]> = ["local-tensor", "global-tensor", "register", "mask"];
