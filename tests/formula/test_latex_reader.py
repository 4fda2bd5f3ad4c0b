import pytest

from derive.errors import InputError
from derive.formula.latex.reader import parse_latex_expression, parse_latex_relation
from derive.formula.text_reader import parse_expression, parse_relation


def table(text):
    return [tuple(part.strip() for part in line.split(" :: ")) for line in text.strip().splitlines()]


EXPRESSIONS = table(r"""
\frac12 + \tfrac pq + \dfrac{a}2            :: 1/2 + p/q + a/2
\frac123^n                                  :: 1/2*3^n
{a \over b} + {n \choose k} + \binom nk     :: a/b + binomial(n, k) + binomial(n, k)
\sqrt[3]{x} + \sqrt2 + \sqrt\frac ab        :: x^(1/3) + sqrt(2) + sqrt(a/b)
\bigl(a + b\bigr)\left[c - d\right]         :: (a + b)*(c - d)
\exp\{-2nt^2\} + \exp{(x)}                  :: exp(-(2*n*t^2)) + exp(x)
e^{-x} + \mathrm{e}^x + {\rm e}^\frac12     :: e^(-x) + e^x + e^(1/2)
\ln x + \log_2 n + \log_{b}(1 + x)          :: log(x) + log2(n) + log(1 + x, b)
\log^2 n + \log n^2 + \log(n)^2             :: log(n)^2 + log(n^2) + log(n)^2
d\log n                                     :: d*log(n)
\log n \log\log m                           :: log(n)*log(log(m))
\log\frac1\delta                            :: log(1/delta)
2\log 1/\delta                              :: 2*log(1/delta)
\log n / n + \log a/\log b                  :: log(n)/n + log(a)/log(b)
\log(1/\delta) n                            :: log(1/delta)*n
\log n!                                     :: log(factorial(n))
\sin 2\pi x \cos y                          :: sin(2*pi*x)*cos(y)
\coth x + \arctan y                         :: cosh(x)/sinh(x) + atan(y)
n^{(1-a)} + 2^{(k)}                         :: n^(1 - a) + 2^k
x(1-x)                                      :: x*(1 - x)
h(1-h)                                      :: h*(1 - h)
\gamma(1 + x) + \Gamma(1 + x) + \Gamma      :: gamma*(1 + x) + gamma(1 + x) + Gamma
a \vee 2b \vee c                            :: max(a, 2*b, c)
(1 \wedge \frac xy) + z                     :: min(1, x/y) + z
\min\{a,b\}^2 + \max(0,5)                   :: min(a, b)^2 + max(0, 5)
|x||y| + ||x| - |y||                        :: abs(x)*abs(y) + abs(abs(x) - abs(y))
\left| 2|x| - 1 \right| + \lvert y\rvert    :: abs(2*abs(x) - 1) + abs(y)
\lceil x \rceil - \left\lfloor y\right\rfloor :: ceil(x) - floor(y)
(x - 1)_+^2 + [y]^{+}                       :: max(x - 1, 0)^2 + max(y, 0)
c' + c^\prime + c''_1 + c'^2                :: c' + c' + c_1'' + c'^2
C_{M} + C_M + c_{\mathrm{up}} + c_\text{up} :: C_M + C_M + c_up + c_up
\hat\theta + \widehat{\theta}_n^2           :: theta_hat + theta_hat_n^2
\bar{x_n} + {\bar x}_n + \overline C        :: x_bar_n + x_bar_n + C_bar
x^* + x^{\star 2} + x_i^2 + x^2_i           :: x_star + x_star^2 + x_i^2 + x_i^2
C_* + C_{\star}                             :: C_star + C_star
\derivefit{a + b} + c                       :: a + b + c
a_{n+1} + a_{i,j} + \lambda_{\min}          :: a_n_plus_1 + a_i_j + lambda_min
\varepsilon + \alpha + \ell + |\mathcal F|  :: epsilon + alpha + ell + abs(F_cal)
\mathrm{err} + \mathit{gap}\,x              :: err + gap*x
a/b \cdot c + a/b/c + n 2^n                 :: a/b*c + a/b/c + n*2^n
1\,000 \times 0.5                           :: 1000*0.5
$\displaystyle a\,b\;\!c \quad + d.$        :: a*b*c + d
\underbrace{(a + b)}_{=: S} \boxed{c}       :: (a + b)*c
\frac{α² − 𝛽}{2} × √{x₁} · λ                :: (alpha^2 - beta)/2*sqrt(x_1)*lambda
""")
RELATIONS = table(r"""
0 < x \leqslant 1 \leq y \neq 2             :: 0 < x <= 1 <= y != 2
a &\overset{(i)}{\ge} b \\ &= c, \tag{3}    :: a >= b == c
x \in (0, \tfrac12]                         :: 0 < x <= 1/2
x \in [1, +\infty)                          :: 1 <= x
-\infty < x \le 1                           :: x <= 1
\alpha >= 0                                 :: alpha >= 0
\alpha ≤ β                                  :: alpha <= beta
""")
REFUSED = table(r"""
a/bc                    :: 'a/(b*c)' or 'a/b*c'
1/2n                    :: '1/(2*n)' or '1/2*n'
\log 2n                 :: 'log(2*n)' or 'log(2)*n'
\log p/n                :: 'log(p)/n' or 'log(p/n)'
\log(1 + x)^n           :: 'log(1 + x)^n' or 'log((1 + x)^n)'
\log p \vee n           :: 'max(log(p), n)' or 'log(max(p, n))'
2\frac12                :: '2*(1/2)' or '2 + 1/2'
a + b \vee c            :: ambiguous
a \vee b \wedge c       :: ambiguous
\sin^{-1} x             :: inverted
\log^{(2)} n            :: repeated
f(x + y)                :: the function f
N(\epsilon/2)           :: the function N
\sigma^2(x)             :: function's value
K(p, q)                 :: function's value
\mathrm{tr}\,(A + B)    :: the function tr
\operatorname{tr} A     :: tr of what follows
x^{(k)}                 :: upper index
x^+                     :: ambiguous
C^* + C_*               :: 'C^*' and 'C_{*}' would both be the variable C_star
x^23                    :: missing before 3
2{a + b}                :: braces are not printed
{ab}^2                  :: ambiguous
[n/2]                   :: integer part
n!!                     :: double factorial
|2|x| - 1|              :: \left|
\frac{dy}{dx}           :: a derivative
\mathrm{d}x             :: upright d
\epsilon + \varepsilon  :: would both be the variable epsilon
log(1 + x^{2})          :: write \log
alpha^{2}               :: write \alpha
2 mu x^{2}              :: the word mu
logx^{2}                :: the word logx
\tilde O(n)             :: big-O
\operatorname{arccosh}(x) :: the function arccosh is not supported
\operatorname{d_{\rm H}}(p, q) :: % derive: term
\lg n                   :: base 2 or 10
1e-3 x                  :: power of ten
0,5 x                   :: comma
0{,}5                   :: comma
\max\{x, 0,5\}          :: comma
\alpa                   :: unknown macro \alpa; did you mean '\alpha'?
\mathbb{E} X            :: % derive: term
\|x\|                   :: a norm
\max_i a_i              :: script
\max\{a\}               :: a list
(a, b)^2                :: a list
(a + b]                 :: closed by
\frac{a}{b              :: never closed
\frac{a}                :: lacks an argument
a \quad -b              :: one formula
x + \infty              :: open end
""")


@pytest.mark.parametrize(("latex", "plain"), EXPRESSIONS)
def test_an_expression_is_read(latex, plain):
    assert str(parse_latex_expression(latex)) == str(parse_expression(plain))


@pytest.mark.parametrize(("latex", "plain"), RELATIONS)
def test_a_relation_is_read(latex, plain):
    assert parse_latex_relation(latex) == parse_relation(plain)


@pytest.mark.parametrize(("latex", "message"), REFUSED)
def test_a_doubtful_form_is_refused(latex, message):
    with pytest.raises(InputError) as refusal:
        parse_latex_expression(latex)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "latex",
    [r"\alpha != 0", r"a \approx b", r"a \lesssim b", r"a \le b \quad -1 < a", r"a \le b, c", r"\alpha"],
)
def test_what_is_not_one_comparison_is_refused(latex):
    with pytest.raises(InputError):
        parse_latex_relation(latex)


def test_an_error_names_its_column():
    with pytest.raises(InputError, match="column 9: unknown macro"):
        parse_latex_relation(r"x \le 1+\foo")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{", "}"),
        (r"\sqrt{", "}"),
        (r"\sqrt", ""),
        (r"\hat", ""),
        ("x^{", "}"),
        ("-", ""),
        (r"\log", ""),
        ("(1+", ")"),
    ],
)
@pytest.mark.parametrize("depth", [150, 5000, 100_000])
def test_deep_nesting_is_refused(before, after, depth):
    with pytest.raises(InputError):
        parse_latex_expression(before * depth + " x" + after * depth)
