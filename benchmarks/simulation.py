"""GRPO on a table of choices, to try a reward's formula in seconds before a real run takes hours.

python benchmarks/simulation.py

The policy picks a colour, a pose and a style. Each choice has a logit for each request, and one that all requests
share. Some styles are easier to draw well than others, as they are for `smollm-cpu`.

It ends with the asked style 50% of the time under a weighted mean, and 63% to 70% under conditions like the eye's.
"""

import numpy as np

SIZES = {"colour": 6, "pose": 5, "style": 7}
CRAFT = np.array([0.49, 0.74, 0.73, 0.85, 0.82, 0.87, 0.67])
STYLE = np.array([0.95, 0.36, 0.25, 0.16, 0.82, 0.27, 0.42])
"""What each style's sketch reads under its own style. Both rows were measured on the recipe's warm start."""
STEPS, PROMPTS, SAMPLES, SEEDS = 20, 4, 8, 100
RATE, SHARED_RATE = 0.1, 0.1


def weighted_mean(colour, pose, style, craft):
    top = np.minimum(0.4 + 0.6 * craft / 0.7, 1)
    return top * (0.16 * colour + 0.2 * pose + 0.36 * style + 0.12 * craft + 0.15)


def conditioned(on_colour, on_pose, on_style):
    def formula(colour, pose, style, craft):
        top = np.minimum(0.4 + 0.6 * craft / 0.7, 1)
        factors = (1 - on_colour * (1 - colour)) * (1 - on_pose * (1 - pose)) * (1 - on_style * (1 - style))
        return top * (0.3 * craft + 0.63) * factors

    return formula


FORMULAS = {
    "weighted mean": weighted_mean,
    "geometric mean": lambda *values: np.prod(np.array(values) + 0.01, axis=0) ** 0.25,
    "conditions 0.5, 0.5, 0.7": conditioned(0.5, 0.5, 0.7),
    "conditions 0.5, 0.5, 0.85": conditioned(0.5, 0.5, 0.85),
    "conditions 0.6, 0.6, 0.85": conditioned(0.6, 0.6, 0.85),
    "conditions 0.9, 0.9, 0.9": conditioned(0.9, 0.9, 0.9),
}


def softmax(logits):
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def train(formula, random):
    """For each field, the chance of each choice under each request."""
    tables = {field: np.zeros((size, size)) for field, size in SIZES.items()}
    for _ in range(STEPS * PROMPTS):
        asked = {field: random.integers(size) for field, size in SIZES.items()}
        chances = {field: softmax(tables[field][asked[field]]) for field in SIZES}
        picks = {field: random.choice(size, SAMPLES, p=chances[field]) for field, size in SIZES.items()}
        right = {field: picks[field] == asked[field] for field in SIZES}
        style = np.where(right["style"], STYLE[picks["style"]], 0.02)
        craft = CRAFT[picks["style"]] + random.normal(0, 0.05, SAMPLES)
        rewards = formula(1.0 * right["colour"], 0.9 * right["pose"], style, craft)
        advantages = (rewards - rewards.mean()) / (rewards.std() + 1e-4)
        for field, size in SIZES.items():
            gradient = advantages @ (np.eye(size)[picks[field]] - chances[field])
            tables[field][asked[field]] += RATE * gradient
            tables[field] += SHARED_RATE * gradient / size
    return {field: softmax(table) for field, table in tables.items()}


def main():
    print("| Formula | Asked colour | Asked pose | Asked style | Styles in use |\n|---|---|---|---|---|")
    for name, formula in FORMULAS.items():
        policies = [train(formula, np.random.default_rng(seed)) for seed in range(SEEDS)]
        shares = [np.mean([policy[field].diagonal() for policy in policies]) for field in SIZES]
        in_use = np.mean([(policy["style"].diagonal() > 0.5).sum() for policy in policies])
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} | {in_use:.1f} |")


if __name__ == "__main__":
    main()
