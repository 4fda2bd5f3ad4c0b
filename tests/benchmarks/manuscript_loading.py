"""How long a manuscript takes to load: python tests/benchmarks/manuscript_loading.py"""

import tempfile
import time
from pathlib import Path

from derive.formula.claim import Claim
from derive.paper.manuscript.document import load_manuscript

PREAMBLE = r"""\documentclass{article}
\newcommand{\eps}{\varepsilon}\newcommand{\paren}[1]{\left(#1\right)}
\begin{document}
% derive: assume $0 < \eps < 1$
% derive: assume 0 < delta < 1
"""
STEP = r"""
Let $n \ge K$ and recall that $\eps$ and $\delta$ are fixed. A union bound over the $K$ events gives
% derive: given n >= K
% derive: check step-K
\begin{align}
  \frac{\log(K/\delta)}{n\eps^2} &\le \frac{K}{n\delta\eps^2} \\
  &\le \frac{1}{\delta}\paren{1 + \frac{1}{\eps}}^2. \label{eq:K}
\end{align}
"""

with tempfile.TemporaryDirectory() as folder:
    for claims, remark in ((200, "first load, with building the grammars"), (200, ""), (2000, "")):
        path = Path(folder) / "paper.tex"
        path.write_text(PREAMBLE + "".join(STEP.replace("K", str(k + 2)) for k in range(claims // 2)))
        start = time.process_time()
        entries = load_manuscript(path).entries
        seconds = time.process_time() - start
        print(f"{sum(isinstance(e.item, Claim) for e in entries)} claims: {seconds:.3f} CPU s  {remark}")
