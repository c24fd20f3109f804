const PATHS = {
  run: "M4.5 2.8v10.4L13 8z",
  pause: "M5.5 3v10M10.5 3v10",
  check: "M8 1.8 2.8 3.6v4.2c0 3 2.1 5.2 5.2 6.4 3.1-1.2 5.2-3.4 5.2-6.4V3.6zM5.7 7.9l1.7 1.7 3-3.3",
  profile: "M3 13V8.5M8 13V3M13 13V6",
  stop: "M4 4h8v8H4z",
  examples: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  share: "M6.7 9.3l2.6-2.6M7.3 4.3l.9-.9a3.1 3.1 0 0 1 4.4 4.4l-.9.9M8.7 11.7l-.9.9a3.1 3.1 0 0 1-4.4-4.4l.9-.9",
  help: "M8 14.3A6.3 6.3 0 1 0 8 1.7a6.3 6.3 0 0 0 0 12.6zM6.2 6.3A1.8 1.8 0 1 1 8 8.2V9M8 11.4v.1",
  light:
    "M8 10.7a2.7 2.7 0 1 0 0-5.4 2.7 2.7 0 0 0 0 5.4zM8 1.3v1.2M8 13.5v1.2M1.3 8h1.2M13.5 8h1.2M3.3 3.3l.8.8M11.9 11.9l.8.8M3.3 12.7l.8-.8M11.9 4.1l.8-.8",
  dark: "M13.5 9.6A5.8 5.8 0 0 1 6.4 2.5a5.8 5.8 0 1 0 7.1 7.1z",
  add: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  rename: "M2.8 13.2l.6-2.9 7.4-7.4 2.3 2.3-7.4 7.4z",
  open: "M1.8 3.3h4.3l1.5 1.8h6.6v7.6H1.8z",
  download: "M8 2.5v7.7M4.8 7.2 8 10.4l3.2-3.2M3 13.3h10",
  first: "M4 3.5v9M12 3.5 7.5 8l4.5 4.5",
  previous: "M10.2 3.5 5.7 8l4.5 4.5",
  next: "M5.8 3.5 10.3 8l-4.5 4.5",
  last: "M12 3.5v9M4 3.5 8.5 8 4 12.5",
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
