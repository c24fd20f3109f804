import { api, apiUrl } from "../api/client";
import type { Kernel, Module } from "../api/types";
import { CompileErrors } from "../console/Findings";
import { volume } from "../lib/dim3";
import { formatBytes, formatCount, plural } from "../lib/format";
import { WARP_SIZE, warpCount } from "../lib/lanes";
import { commandNames } from "../shell/commands";
import { launchRequest, start } from "../state/actions";
import { notifyError } from "../state/notice";
import { messages } from "../state/preferences";
import type { LaunchForm } from "../state/program";
import { dialog } from "../state/view";
import { files, program, usesLaunchForm } from "../state/workspace";
import { Busy, Button, Empty, Failure, Select } from "../ui/controls";
import { Field, TextInput } from "../ui/Field";
import { type Resource, useResource } from "../ui/resource";
import { Argument, editForm } from "./Arguments";
import { curlCommand } from "./curl";
import { fieldsOf } from "./defaults";
import { Expected } from "./Expected";
import { chosenKernel, MAX_BLOCKS, maxShared, maxThreads, readBlock, readGrid, readShared } from "./form";
import { moduleRequest } from "./module";
import { attempt } from "./problems";
import { Results } from "./Results";
import { describeProblem } from "./wording";

const text = messages({
  compiling: ["Compiling…", "正在编译…"],
  none: ["The source has no kernel to launch.", "源码中没有可启动的核函数。"],
  kernel: ["Kernel", "核函数"],
  instance: ["Template instance", "模板实例"],
  grid: ["Grid", "网格"],
  gridNote: [
    (blocks: number) => `${plural(blocks, "block")}, of at most ${formatCount(MAX_BLOCKS)}`,
    (blocks) => `${formatCount(blocks)} 个线程块，最多 ${formatCount(MAX_BLOCKS)} 个`,
  ],
  block: ["Block", "线程块"],
  blockNote: [
    (threads: number, limit: number) =>
      `${plural(threads, "thread")} in ${plural(warpCount(threads), "warp")}, of at most ${formatCount(limit)}`,
    (threads, limit) =>
      `${formatCount(threads)} 个线程（${warpCount(threads)} 个线程束），最多 ${formatCount(limit)} 个`,
  ],
  partial: [
    (lanes: number) => `; the last warp wastes ${plural(lanes, "lane")}`,
    (lanes) => `；最后一个线程束浪费 ${lanes} 个通道`,
  ],
  shared: ["Dynamic shared", "动态共享内存"],
  sharedNote: [
    (limit: string) => `bytes; with static arrays, at most ${limit}`,
    (limit) => `字节；与静态数组合计最多 ${limit}`,
  ],
  coresNote: [
    (blocks: number) => `${plural(blocks, "block")}, each on a vector core. A hybrid kernel starts its own threads`,
    (blocks) => `${formatCount(blocks)} 个块，各占一个向量核。混合核函数自行启动线程`,
  ],
  unified: ["Dynamic UB", "动态 UB"],
  unifiedNote: [
    (limit: string) => `bytes of the Unified Buffer, as in <<<blocks, bytes>>>; at most ${limit}`,
    (limit) => `字节的 Unified Buffer，即 <<<块数, 字节数>>> 的第二项；最多 ${limit}`,
  ],
  launch: ["Launch", "启动"],
  curl: ["Copy as curl", "复制为 curl 命令"],
  curlExplanation: ["This command makes the same launch through the HTTP API.", "此命令通过 HTTP API 执行同样的启动。"],
});

const TYPING_REST_MS = 700;

async function showCurl(): Promise<void> {
  const request = await launchRequest(program.value, "run");
  if ("status" in request) return;
  dialog.value = {
    title: text.curl,
    explanation: text.curlExplanation,
    content: curlCommand(apiUrl("launches"), request),
  };
}

/** Outlasts the pane, or the form would come late on each return and push the results from under the pointer. */
let lastCompiled: { key: string; module: Module } | undefined;

function useModule(): Resource<Module> {
  const request = moduleRequest(program.value);
  const key = JSON.stringify(request);
  const compiled = useResource(key, (signal) => api.compile(request, signal), TYPING_REST_MS);
  if (compiled.value && !compiled.loading) lastCompiled = { key, module: compiled.value };
  return lastCompiled?.key === key ? { ...compiled, value: lastCompiled.module, loading: false } : compiled;
}

export function LaunchPane() {
  const { value: module, error, loading, retry } = useModule();
  const form = program.value.launch;
  const kernel = module?.id ? chosenKernel(form, module.kernels) : undefined;
  const fields = kernel ? fieldsOf(kernel, form) : [];
  const hasTemplate =
    form.instance !== "" ||
    Object.values(files.value).some((source) => /\btemplate\b[^;{]*\b__global__\b/.test(source));
  return (
    <div class="pane">
      <section class="form" id="launch-form">
        {hasTemplate && (
          <Field id="instance" label={text.instance}>
            <TextInput
              id="instance"
              value={form.instance}
              placeholder="scale<float>"
              onInput={(instance) => editForm({ instance, kernel: instance })}
            />
          </Field>
        )}
        {error !== undefined && <Failure error={error} retry={retry} />}
        {!module && !error && (
          <Empty>
            <Busy label={text.compiling} />
          </Empty>
        )}
        {module && !module.id && <CompileErrors findings={module.findings} />}
        {module?.id && !kernel && <Empty>{text.none}</Empty>}
        {module && kernel && (
          <>
            <Field id="kernel" label={text.kernel}>
              <Select
                id="kernel"
                label={text.kernel}
                options={module.kernels.map(({ name }) => [name, name])}
                value={kernel.name}
                onChange={(name) => editForm({ kernel: name })}
              />
              <span class="grow">{loading && <Busy label={text.compiling} />}</span>
              <Button id="copy-curl" label={text.curl} onClick={() => showCurl().catch(notifyError)} />
              {/* With host code, the toolbar's buttons run main(). */}
              {!usesLaunchForm.value &&
                (["check", "profile"] as const).map((mode) => (
                  <Button
                    key={mode}
                    id={`launch-${mode}`}
                    icon={mode}
                    label={commandNames[mode]}
                    onClick={() => start(mode, true)}
                  />
                ))}
              <Button
                id="launch-kernel"
                look="primary"
                icon="run"
                label={text.launch}
                onClick={() => start("run", true)}
              />
            </Field>
            <Shape form={form} kernel={kernel} />
            {fields.map((field) => (
              <Argument key={field.path} field={field} />
            ))}
            <Expected fields={fields} form={form} />
          </>
        )}
      </section>
      <Results />
    </div>
  );
}

/** The launch's sizes, each with what it comes to and its limit. A hybrid kernel starts its own threads. */
function Shape({ form, kernel }: { form: LaunchForm; kernel: Kernel }) {
  const notes = {
    grid: () => (kernel.hybrid ? text.coresNote : text.gridNote)(volume(readGrid(form))),
    block: () => {
      const threads = volume(readBlock(form, kernel));
      const wasted = warpCount(threads) * WARP_SIZE - threads;
      return text.blockNote(threads, maxThreads(kernel)) + (wasted > 0 ? text.partial(wasted) : "");
    },
    shared: () => {
      readShared(form, kernel);
      return (kernel.hybrid ? text.unifiedNote : text.sharedNote)(formatBytes(maxShared(kernel)));
    },
  };
  const sizes = kernel.hybrid ? (["grid", "shared"] as const) : (["grid", "block", "shared"] as const);
  return (
    <div class="shape">
      {sizes.map((key) => {
        const { value: note, problem } = attempt(notes[key]);
        return (
          <Field
            key={key}
            id={`launch-${key}`}
            label={kernel.hybrid && key === "shared" ? text.unified : text[key]}
            note={note}
            problem={problem && describeProblem(problem)}
          >
            <TextInput
              id={`launch-${key}`}
              short
              value={form[key]}
              invalid={problem !== undefined}
              onInput={(typed) => editForm({ [key]: typed })}
            />
          </Field>
        );
      })}
    </div>
  );
}
