// The JSON of the HTTP API under the page's names. `make static` generates schema.ts from the server's openapi.yaml.
import type * as schema from "./schema";

export type * from "./schema";

export type Place = schema.Location;
export type Scalar = schema.Number;
export type Reason = schema.Ending["reason"];
export type BlockAddress = Pick<schema.Recording, "launch" | "block">;
export type Sources = Pick<schema.RunRequest, "files" | "defines">;

/** The page makes a report of its own where nothing ran. */
export type Report = Omit<schema.Report, "id" | "version">;

/** The page follows runs and launches, and never a module's job. */
export type RunEvent = Exclude<schema.Event, { type: "report" }> | { type: "report"; report: Report };
export type LaunchEvent = Extract<RunEvent, { type: "launch" }>;
