import { api, apiUrl, Refusal } from "./client";
import type { RunEvent } from "./types";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

export interface Listener {
  /** Every connection gives the run's events from the first on. */
  connected(): void;
  event(event: RunEvent): void;
  dropped(): void;
}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

const isFinal = (error: unknown) => error instanceof Refusal && error.status < 500 && error.status !== 429;

/** Cancels a run, as often as it takes for the server to hear of it. */
export async function cancel(run: string, wait = FIRST_RETRY_MS): Promise<void> {
  try {
    await api.cancel(run);
  } catch (error) {
    if (isFinal(error)) return;
    await pause(wait);
    void cancel(run, Math.min(2 * wait, LONGEST_RETRY_MS));
  }
}

/** Passes on a run's events up to its report, over as many connections as that takes. */
export async function follow(run: string, listener: Listener, signal: AbortSignal): Promise<void> {
  for (let wait = FIRST_RETRY_MS; !signal.aborted; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
    if ((await listen(run, listener, signal)) || signal.aborted) return;
    listener.dropped();
    await pause(wait);
    // A websocket does not say why it failed. A request does, if the run is gone for good.
    await api.progress(run).catch((error: unknown) => {
      if (isFinal(error)) throw error;
    });
  }
}

/** Resolves to whether the report came before the connection closed. */
function listen(run: string, listener: Listener, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(apiUrl(`runs/${run}/events`).replace(/^http/, "ws"));
    socket.onopen = () => (signal.aborted ? socket.close() : listener.connected());
    socket.onclose = () => resolve(false);
    socket.onmessage = (message: MessageEvent<string>) => {
      if (signal.aborted) return socket.close();
      const event: RunEvent = JSON.parse(message.data);
      if (event.type === "problem") return reject(new Refusal(event.problem.status, event.problem.detail));
      listener.event(event);
      if (event.type !== "report") return;
      resolve(true);
      socket.close();
    };
  });
}
