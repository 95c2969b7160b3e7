const PATHS = {
  book: "M4 19V6a2 2 0 0 1 2-2h14v13H6a2 2 0 0 0 0 4h14",
  check: "m5 12.5 4.5 4.5L19 7",
  close: "M6 6l12 12M18 6 6 18",
  down: "m6 9 6 6 6-6",
  download: "M12 4v11m-5-4 5 5 5-5M5 20h14",
  enlarge: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
  shrink: "M20 10h-6V4M14 10l6-6M4 14h6v6M10 14l-6 6",
  file: "M6 3h8l5 5v13H6zM13 3v6h6",
  folder: "M3 5h6l2 3h10v11H3z",
  trend: "M4 4v16h16M8 15l4-5 3 2 5-6",
  graph: "M3 9h5v6H3zM16 3h5v6h-5zM16 15h5v6h-5zM8 12h4m4-6h-4v12h4",
  grid: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  hand: "M8 13V5.5a1.5 1.5 0 0 1 3 0V11V4a1.5 1.5 0 0 1 3 0v7-5a1.5 1.5 0 0 1 3 0v6-3a1.5 1.5 0 0 1 3 0v6a6 6 0 0 1-6 6h-1a7 7 0 0 1-5.5-3L4 13.5a1.5 1.5 0 0 1 2.3-1.9z",
  left: "m15 6-6 6 6 6",
  list: "M4 6h16M4 12h16M4 18h16",
  minus: "M5 12h14",
  next: "m6 5 9 7-9 7zM19 5v14",
  pause: "M9 5v14M15 5v14",
  plus: "M5 12h14M12 5v14",
  rewind: "M4 4v5h5M4.5 9A8 8 0 1 1 4 13",
  right: "m9 6 6 6-6 6",
  schedule: "M4 6h9M9 12h11M6 18h9",
  up: "m6 15 6-6 6 6",
  upload: "M12 16V5m-5 4 5-5 5 5M5 20h14",
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  icon: IconName;
  label: string;
  onClick(): void;
  disabled?: boolean;
}) {
  const { icon, label, ...button } = props;
  return (
    <button type="button" class="button quiet small" aria-label={label} title={label} {...button}>
      <Icon name={icon} />
    </button>
  );
}
