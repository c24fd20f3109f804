// The latest run: starting it, following it and stopping it.
import { batch, computed, signal } from "@preact/signals";
import { api } from "../api/client";
import { follow } from "../api/events";
import type { LaunchRequest, Mode, Report, RunRequest } from "../api/types";
import { RunLog } from "./log";
import { notifyError } from "./notice";
import type { Program } from "./program";

/** Views are drawn at most this often, however fast events come. */
const REDRAW_MS = 50;

export function reportOfNoRun(status: Report["status"], findings: Report["findings"]): Report {
  return { status, exit_code: null, stdout: "", stderr: "", findings, launches: [] };
}

export class Run {
  id?: string;
  job?: RunRequest | LaunchRequest;
  readonly reconnecting = signal(false);
  /** Why there will be no report. */
  readonly failure = signal<unknown>(undefined);
  private readonly published = signal({ log: new RunLog() });
  private receiving = this.published.value.log;
  private redraw?: ReturnType<typeof setTimeout>;
  private readonly abandoned = new AbortController();
  private readonly stopped = new AbortController();

  constructor(
    readonly mode: Mode,
    readonly program: Program,
  ) {}

  get log(): RunLog {
    return this.published.value.log;
  }

  get active(): boolean {
    return !this.log.report && !this.failure.value;
  }

  /** Resolves when the run has ended, with a report or a failure. */
  async perform(prepare: (stopped: AbortSignal) => Promise<RunRequest | LaunchRequest | Report>): Promise<void> {
    try {
      const { signal: stopped } = this.stopped;
      const prepared = await prepare(stopped).catch((error: unknown) => {
        if (stopped.aborted) return reportOfNoRun("cancelled", []);
        throw error;
      });
      if ("status" in prepared) {
        this.receiving.add({ type: "report", report: prepared });
      } else {
        this.job = prepared;
        this.id = (await api.start(prepared)).id;
        if (stopped.aborted) this.stop();
        await this.follow(this.id);
      }
    } catch (error) {
      this.failure.value = error;
    }
    this.publish();
  }

  stop(): void {
    this.stopped.abort();
    if (this.id && this.active) api.cancel(this.id).catch(notifyError);
  }

  abandon(): void {
    this.stop();
    this.abandoned.abort();
  }

  private follow(id: string): Promise<void> {
    const listener: Parameters<typeof follow>[1] = {
      connected: () => {
        this.receiving = new RunLog();
        this.reconnecting.value = false;
      },
      dropped: () => {
        this.reconnecting.value = true;
      },
      event: (event) => {
        if (event.type === "restarted") this.receiving = new RunLog();
        this.receiving.add(event);
        this.redraw ??= setTimeout(() => this.publish(), REDRAW_MS);
      },
    };
    return follow(id, listener, this.abandoned.signal);
  }

  private publish(): void {
    clearTimeout(this.redraw);
    this.redraw = undefined;
    this.published.value = { log: this.receiving };
  }
}

export const run = signal<Run | undefined>(undefined);
export const report = computed(() => run.value?.log.report);
export const running = computed(() => run.value?.active ?? false);

const NO_FINDINGS: Report["findings"] = [];
export const findings = computed(() => run.value?.log.findings ?? NO_FINDINGS);

/** The last profile before the latest run, to compare with. */
export const previousProfile = signal<{ report: Report; program: Program } | undefined>(undefined);

export function replaceRun(next: Run | undefined): void {
  const old = run.value;
  old?.abandon();
  batch(() => {
    const oldReport = old?.log.report;
    if (old?.mode === "profile" && oldReport?.launches.length) {
      previousProfile.value = { report: oldReport, program: old.program };
    }
    run.value = next;
  });
}
