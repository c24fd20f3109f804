// The latest run: starting it, following it and stopping it.
import { batch, computed, signal } from "@preact/signals";
import { api } from "../api/client";
import { cancel, follow } from "../api/events";
import type { LaunchRequest, Mode, Report, RunRequest } from "../api/types";
import { RunLog } from "./log";
import type { Program } from "./program";

/** Views are drawn at most this often, however fast events come. */
const REDRAW_MS = 50;

/** How long the check of a launch's addresses may take. */
const BOUNDS_CHECK_MS = 10_000;

export function reportOfNoRun(status: Report["status"], findings: Report["findings"]): Report {
  return { status, exit_code: null, stdout: "", stderr: "", findings, launches: [] };
}

export const leavesItsBuffers = ({ findings }: Report) => findings.some(({ kind }) => kind === "out-of-bounds");

export class Run {
  id?: string;
  job?: RunRequest | LaunchRequest;
  readonly reconnecting = signal(false);
  readonly stopping = signal(false);
  /** Set while a launch's addresses are being checked, and if that did not get to its end. */
  readonly bounds = signal<"checking" | "unknown" | undefined>(undefined);
  /** Why there will be no report. */
  readonly failure = signal<unknown>(undefined);
  private readonly published = signal({ log: new RunLog() });
  private receiving = this.published.value.log;
  private redraw?: ReturnType<typeof setTimeout>;
  readonly abandoned = new AbortController();
  private readonly stopped = new AbortController();

  constructor(
    readonly mode: Mode,
    readonly program: Program,
    /** Whether the form launches a kernel, rather than main() running. */
    readonly launched: boolean,
  ) {}

  get log(): RunLog {
    return this.published.value.log;
  }

  /** The request, if it was that of a launch. */
  get launch(): LaunchRequest | undefined {
    return this.job && "kernel" in this.job ? this.job : undefined;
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
        this.conclude(prepared);
      } else {
        this.job = prepared;
        this.id = (await api.start(prepared)).id;
        if (stopped.aborted) void cancel(this.id);
        const report = await this.follow(this.id);
        const unchecked = this.mode !== "check" && "kernel" in prepared && report?.buffers?.length;
        this.conclude(unchecked ? await this.checkBounds(prepared, report) : report);
      }
    } catch (error) {
      this.failure.value = error;
    }
    this.publish();
  }

  stop(): void {
    if (this.stopping.value) return;
    this.stopping.value = true;
    this.stopped.abort();
    if (this.id && this.active) void cancel(this.id);
  }

  abandon(): void {
    this.stop();
    this.abandoned.abort();
  }

  private conclude(report: Report | undefined): void {
    if (report) this.receiving.add({ type: "report", report });
  }

  /**
   * Only Check sees a kernel leave its buffers, whose lengths the form may have guessed.
   * So a launch's results wait for a check, and give way to its report if they came from other memory.
   */
  private async checkBounds(job: LaunchRequest, report: Report): Promise<Report | undefined> {
    this.bounds.value = "checking";
    const check = { ...job, mode: "check" as const, timeout_ms: BOUNDS_CHECK_MS, expect: undefined };
    const checked = await api.launch(check, this.stopped.signal).catch(() => undefined);
    if (checked && leavesItsBuffers(checked)) {
      this.id = checked.id;
      this.bounds.value = undefined;
      return this.follow(checked.id);
    }
    this.bounds.value = checked?.buffers?.length ? undefined : "unknown";
    return report;
  }

  /** Passes on every event but the report, which it gives. */
  private async follow(id: string): Promise<Report | undefined> {
    let report: Report | undefined;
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
        if (event.type === "report") report = event.report;
        else this.receiving.add(event);
        this.redraw ??= setTimeout(() => this.publish(), REDRAW_MS);
      },
    };
    await follow(id, listener, this.abandoned.signal);
    return report;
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

const lastGoodProfile = signal<{ report: Report; program: Program } | undefined>(undefined);

/** The profile to compare the latest with. One that did not end well has done less work, and compares with none. */
export const previousProfile = computed(() => (report.value?.status === "ok" ? lastGoodProfile.value : undefined));

export function replaceRun(next: Run | undefined): void {
  const old = run.value;
  old?.abandon();
  batch(() => {
    const oldReport = old?.log.report;
    if (old?.mode === "profile" && oldReport?.status === "ok" && oldReport.launches.length > 0) {
      lastGoodProfile.value = { report: oldReport, program: old.program };
    }
    run.value = next;
  });
}
