import type {
  Buffer,
  DType,
  FileFormat,
  Identified,
  LaunchRequest,
  Listing,
  Module,
  ModuleRequest,
  Problem,
  ReadFile,
  Recording,
  ReplayRequest,
  Report,
  RunRequest,
  Sources,
  Text,
  Touch,
  WriterRequest,
  WrittenFile,
} from "./types";

/** The server's answer to a request that it did not take. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(detail);
  }
}

/** Relative to the page, so that a proxy may serve both under a prefix. */
export const apiUrl = (path: string) => new URL(`api/v1/${path}`, document.baseURI).href;

function contentOf(body: unknown): RequestInit {
  if (body instanceof Blob) return { body, headers: { "Content-Type": "application/octet-stream" } };
  return body ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : {};
}

async function request(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(apiUrl(path), { method, signal, ...contentOf(body) });
  if (response.ok) return response;
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  const retryAfter = Number(response.headers.get("Retry-After")) || undefined;
  throw new Refusal(response.status, problem.detail ?? `${response.status} ${response.statusText}`, retryAfter);
}

const json = async <T>(...call: Parameters<typeof request>): Promise<T> => (await request(...call)).json();

export const jobPath = (job: RunRequest | LaunchRequest) => ("kernel" in job ? "launches" : "runs");

export const api = {
  start: (job: RunRequest | LaunchRequest) => json<Identified>("POST", `${jobPath(job)}?wait=false`, job),
  /** Waits for the report. Leaving cancels the launch. */
  launch: (job: LaunchRequest, signal: AbortSignal) => json<Report & Identified>("POST", "launches", job, signal),
  /** The same for a whole program. */
  run: (job: RunRequest, signal: AbortSignal) => json<Report & Identified>("POST", "runs", job, signal),
  info: (signal?: AbortSignal) => json<{ limits: Record<string, number> }>("GET", "info", undefined, signal),
  progress: (run: string) => json<unknown>("GET", `runs/${run}`),
  cancel: (run: string) => request("DELETE", `runs/${run}`),
  trace: async (run: string) => (await request("GET", `runs/${run}/trace`)).blob(),
  replay: (run: string, query: ReplayRequest, signal?: AbortSignal) =>
    json<Recording>("POST", `runs/${run}/replay`, query, signal),
  lastWriter: (run: string, query: WriterRequest, signal?: AbortSignal) =>
    json<{ writer: Touch | null }>("POST", `runs/${run}/last-writer`, query, signal),
  compile: (sources: ModuleRequest, signal?: AbortSignal) => json<Module>("POST", "modules", sources, signal),
  listing: (module: string, signal?: AbortSignal) =>
    json<Listing>("GET", `modules/${module}/listing`, undefined, signal),
  decodeText: async (file: Blob) => (await json<Text>("POST", "files/text", file)).text,
  readFile: (file: BlobPart, ending: string, dtype: DType | "" = "") =>
    json<ReadFile>(
      "POST",
      `files/read?format=${encodeURIComponent(ending)}${dtype && `&dtype=${dtype}`}`,
      new Blob([file]),
    ),
  writeFile: (buffer: Buffer, format: FileFormat) => json<WrittenFile>("POST", `files/write?format=${format}`, buffer),
  share: (content: Sources) => json<Identified>("POST", "shares", content),
  shared: (id: string) => json<unknown>("GET", `shares/${encodeURIComponent(id)}`),
};
