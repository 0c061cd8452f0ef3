"""Speed and fidelity measurements. See docs/performance.md."""
