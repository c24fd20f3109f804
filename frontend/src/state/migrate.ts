// Brings a stored program of an earlier version to the present one, with the meaning that it had.
import type { ArgumentForm, Program } from "./program";

/** Version 1 took every comma for a separator. One before a leading zero stays, for the form to ask about. */
const spaced = (text: string) => text.replace(/[,，](?=[1-9]|0(?!\d))/g, ", ");

/** Version 1 read a file of any other ending as raw elements. */
const KNOWN_ENDING = /\.(npy|npz|csv|tsv|txt|json|dat|bin)$/i;

function argumentOfVersion1({ value, file, ...rest }: ArgumentForm): ArgumentForm {
  return {
    ...rest,
    ...(value !== undefined && { value: spaced(value) }),
    ...(file && { file: KNOWN_ENDING.test(file.name) ? file : { ...file, name: `${file.name}.bin` } }),
  };
}

export function fromVersion1({ launch, ...rest }: Program): Program {
  const args = Object.entries(launch.args).map(([path, form]) => [path, argumentOfVersion1(form)]);
  const [grid, block] = [spaced(launch.grid), spaced(launch.block)];
  const used = args.length > 0 || /[,x×* ]/.test(grid + block);
  return {
    ...rest,
    ...(rest.example?.startsWith("exercises/") && { earlierExercise: true }),
    launch: { ...launch, grid, block, args: Object.fromEntries(args), sizedByThreads: used },
  };
}
