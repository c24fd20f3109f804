import type { Recording, ReplayRequest, Touch, WriterRequest } from "./recording";
import type { LaunchRequest, Listing, Module, ModuleRequest, RunRequest, Sources } from "./types";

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

async function request(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const content = body ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : {};
  const response = await fetch(apiUrl(path), { method, signal, ...content });
  if (response.ok) return response;
  const problem: { detail?: string } = await response.json().catch(() => ({}));
  const retryAfter = Number(response.headers.get("Retry-After")) || undefined;
  throw new Refusal(response.status, problem.detail ?? `${response.status} ${response.statusText}`, retryAfter);
}

const json = async <T>(...call: Parameters<typeof request>): Promise<T> => (await request(...call)).json();

export const jobPath = (job: RunRequest | LaunchRequest) => ("kernel" in job ? "launches" : "runs");

export const api = {
  start: (job: RunRequest | LaunchRequest) => json<{ id: string }>("POST", `${jobPath(job)}?wait=false`, job),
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
  share: (content: Sources) => json<{ id: string }>("POST", "shares", content),
  shared: (id: string) => json<unknown>("GET", `shares/${encodeURIComponent(id)}`),
};
