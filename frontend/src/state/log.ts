import type { BlockSpan, Finding, LaunchEvent, Report, RunEvent, Task } from "../api/types";
import { maxBy } from "../lib/format";

export interface Output {
  stream: "stdout" | "stderr";
  text: string;
}

export interface LaunchProgress extends LaunchEvent {
  done: number;
  end: number;
}

/** What a run's events have said so far. A list only grows, or is replaced whole. */
export class RunLog {
  phase: "queued" | "compiling" | "running" = "compiling";
  output: Output[] = [];
  readonly launches = new Map<number, LaunchProgress>();
  latestLaunch?: LaunchProgress;
  readonly spans: (BlockSpan & { launch: number })[] = [];
  readonly tasks: Task[] = [];
  cores?: Extract<RunEvent, { type: "cores" }>;
  /** The calls that the server left out to keep the stream small. */
  omittedTasks = 0;
  findings: Finding[] = [];
  report?: Report;

  add(event: RunEvent): void {
    switch (event.type) {
      case "queued":
      case "compiling":
      case "running":
        this.phase = event.type;
        break;
      case "stdout":
      case "stderr":
        this.output.push({ stream: event.type, text: event.text });
        break;
      case "launch":
        this.latestLaunch = { ...event, done: 0, end: event.start };
        this.launches.set(event.launch, this.latestLaunch);
        break;
      case "blocks":
        this.addBlocks(event.launch, event.done, event.spans ?? []);
        break;
      case "cores":
        this.cores = event;
        break;
      case "tasks":
        for (const task of event.tasks ?? []) this.tasks.push(task);
        this.omittedTasks += event.omitted ?? 0;
        break;
      case "finding":
        this.findings = [...this.findings, event.finding];
        break;
      case "report":
        this.report = event.report;
        this.findings = event.report.findings;
        this.completeOutput(event.report);
        break;
    }
  }

  /** The narrowest span that covers the block with a number. */
  spanOf(launch: number, block: number): BlockSpan | undefined {
    const covering = this.spans.filter((span) => span.launch === launch && span.first <= block && block <= span.last);
    return maxBy(covering, ({ first, last }) => first - last);
  }

  /** Events may be lost in an outage of the server's queue, but the report has all of the output. */
  private completeOutput(report: Report): void {
    const received = (stream: Output["stream"]) =>
      this.output.flatMap((piece) => (piece.stream === stream ? piece.text : [])).join("");
    const streams = ["stdout", "stderr"] as const;
    if (streams.every((stream) => received(stream).length >= report[stream].length)) return;
    this.output = streams.map((stream) => ({ stream, text: report[stream] }));
  }

  private addBlocks(launch: number, done: number, spans: BlockSpan[]): void {
    const progress = this.launches.get(launch);
    if (progress) progress.done = done;
    for (const span of spans) {
      this.spans.push({ ...span, launch });
      if (progress) progress.end = Math.max(progress.end, span.end);
    }
  }
}
