"""The benchmark's headline figures as an SVG bar chart."""

from statistics import median

PANELS = {
    "Chain of 10 tasks": (
        ("kubedag", "chain", 1),
        ("Bare pods, each until it runs", "bare pods: 1 ran", 10),
        ("Bare pods, each until Succeeded", "bare pods: 1 Succeeded", 10),
        ("Airflow KubernetesExecutor", "KubernetesExecutor: chain", 1),
    ),
    "Fan of 30 tasks": (
        ("kubedag", "fan", 1),
        ("Bare pods, until all have run", "bare pods: 30 ran", 1),
        ("Bare pods, until all Succeeded", "bare pods: 30 Succeeded", 1),
        ("Airflow KubernetesExecutor", "KubernetesExecutor: fan", 1),
    ),
}


def draw(seen: dict[str, list[float]]) -> str:
    shapes, y = [], 0
    for title, rows in PANELS.items():
        bars = {label: median(seen[key]) * times for label, key, times in rows if seen.get(key)}
        shapes.append(f'<text x="12" y="{(y := y + 30)}" font-weight="bold">{title}</text>')
        for label, seconds in bars.items():
            width, colour = 380 * seconds / max(bars.values()), "#2563eb" if label == "kubedag" else "#9ca3af"
            shapes += [
                f'<text x="12" y="{(y := y + 24)}">{label}</text>',
                f'<rect x="240" y="{y - 13}" width="{width:.0f}" height="17" fill="{colour}"/>',
                f'<text x="{246 + width:.0f}" y="{y}">{seconds:.1f} s</text>',
            ]
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{y + 18}" {font}>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
