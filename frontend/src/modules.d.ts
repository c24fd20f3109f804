declare module "*.css";

/** Made by build.js from ../kernels. */
declare module "gallery" {
  type Translated = Record<"en" | "zh", string>;

  export interface Example {
    file: string;
    title: Translated;
    summary: Translated;
    /** The launch form of an example that has no main(). */
    launch?: unknown;
    /** An exercise's answer: the text to replace, and its replacement. */
    bug?: { kind: string; wrong: string; right: string };
  }

  export const sections: { title: Translated; examples: Example[] }[];
  export const sources: Record<string, string>;
}

/** Made by build.js from the tables of the device library. */
declare module "library" {
  export const declarations: Record<
    string,
    { header: string; kind: "variable" | "type" | "function"; signatures: string[] }
  >;
  export const hybridNames: [scope: string, name: string, kind: "variable" | "type" | "function", ...string[]][];
}
