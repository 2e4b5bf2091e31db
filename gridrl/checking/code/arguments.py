"""What each parameter of a student's function is for, going by its name."""

import inspect
import re
from collections.abc import Callable, Mapping

from gridrl.errors import GridRLError, quote
from gridrl.wording import listed

# Each role, with the names that assignments give it, in lower case and without underscores.
_SHARED = {
    "env": "env environment gymenv",
    "model": "mdp model",  # the environment, or its P
    "nS": "ns nstates numstates numberofstates statesize statecount nobs",
    "nA": "na nactions numactions numberofactions actionsize actioncount",
    "gamma": "gamma γ discount discountfactor discountrate df y",
    "policy": "policy pi π policyfn policyfunction targetpolicy",
    "V": "v values valuefunction valuetable vinit initialv initv",
    "Q": "q qtable qvalues qinit initialq initq",
    "seed": "seed randomseed randomstate",
    "rng": "rng generator",
}
_OF_PLANNERS = {
    "P": "p transitions transitionprobs transitionprobabilities dynamics envp",
    "theta": "theta θ tol tolerance threshold thresh epsilon eps ε precision convergencethreshold",
    "iterations": "maxiterations maxiteration maxiter maxiters iterations niterations niter "
    "niters numiterations numiters maxsweeps sweeps nsweeps maxsteps",
}
_OF_LEARNERS = {
    "alpha": "alpha α lr learningrate stepsize eta",
    "epsilon": "epsilon eps ε e explorationrate explorationprob",
    "episodes": "episodes numepisodes nepisodes noepisodes maxepisodes totalepisodes numeps neps "
    "numberofepisodes ntrainingepisodes trainepisodes nbepisodes numepisode nepisode episodecount",
    # These count episodes, or all the steps, where nothing else does. Otherwise they are a cap.
    "length": "maxsteps maxstepsperepisode maxepisodesteps maxepisodelength episodelength horizon "
    "maxt steps nsteps numsteps totalsteps totaltimesteps timesteps iterations maxiterations "
    "maxiter niter niterations numiterations epochs",
    "generate_episode": "generateepisode",
}
# A start or an end of a schedule, as in min_epsilon. Given one value, the schedule is constant.
_START = re.compile("initial|init|start|max|0")
_END = re.compile("min|final|end")
_DECAY = re.compile("decay|anneal")
_SPAN = re.compile("ratio|frac|steps|episodes")  # of a decay: how long it takes, and not how fast
# These roles keep any default that the function has.
_OPTIONAL = {"V", "Q", "rng", "generate_episode"}


def role_of(name: str, is_planner: bool) -> str | None:
    plain = name.casefold().replace("_", "")
    roles = _SHARED | (_OF_PLANNERS if is_planner else _OF_LEARNERS)
    for role, names in roles.items():
        if plain in names.split():
            return role
    if is_planner:
        return None
    if _DECAY.search(plain):
        return None if _SPAN.search(plain) else "decay"
    for role in ("alpha", "epsilon"):
        if _START.sub("", plain) in roles[role].split():
            return role
        if _END.sub("", plain) in roles[role].split():
            return f"last {role}"
    return None


class Signature:
    """The parameters that the check gives a value. Any other keeps its default."""

    def __init__(self, function: Callable[..., object], algorithm: str, is_planner: bool) -> None:
        self.parameters = _parameters_of(function)
        self.roles: dict[str, str] = {}  # by the parameter's name
        unknown = []
        for name, parameter in self.parameters.items():
            role = role_of(name, is_planner)
            has_default = parameter.default is not parameter.empty
            is_first_policy = role == "policy" and algorithm == "policy_iteration"
            if role is None or (has_default and (role in _OPTIONAL or is_first_policy)):
                if not has_default:
                    unknown.append(name)
            else:
                self.roles[name] = role

        if unknown:
            names = listed([quote(name) for name in unknown])
            raise self._refusal(function, algorithm, f"It is not clear what to pass as {names}.")
        if not any(map(self.has, ("env", "P", "model"))):
            raise GridRLError(
                "The function must take the environment as a parameter, env, and use no other. "
                "The check passes in environments of its own."
            )
        if algorithm == "policy_evaluation" and not self.has("policy"):
            raise GridRLError("The function must take the policy to evaluate, as policy.")

    def has(self, role: str) -> bool:
        return role in self.roles.values()

    def default_of(self, role: str) -> object:
        """Of the first parameter that has this role. None if it has no default."""
        for name, own_role in self.roles.items():
            default = self.parameters[name].default
            if own_role == role and default is not inspect.Parameter.empty:
                return default
        return None

    def bound(self, values: Mapping[str, object]) -> inspect.BoundArguments:
        """`values` has what to pass for each role."""
        arguments = inspect.Signature(list(self.parameters.values())).bind_partial()
        for name, role in self.roles.items():
            if role == "decay":
                arguments.arguments[name] = _no_decay(self.parameters[name].default)
            else:
                arguments.arguments[name] = values[role.removeprefix("last ")]
        arguments.apply_defaults()
        return arguments

    def _refusal(self, function: object, algorithm: str, problem: str) -> GridRLError:
        """It shows the call to make, with each parameter that is known already in its place."""
        takes = {role: None for role in self.roles.values() if " " not in role}
        takes.pop("decay", None)
        takes = {"env": None} | takes
        passed = []
        for name, parameter in self.parameters.items():
            if self.roles.get(name) in takes:
                passed.append(f"{name}={self.roles[name]}")
            elif parameter.default is parameter.empty:
                passed.append(f"{name}=...")
        name = getattr(function, "__name__", "mine").replace("<lambda>", "mine")
        wrapper = f"lambda {', '.join(takes)}: {name}({', '.join(passed)})"
        return GridRLError(
            f"{problem} Wrap it, and fill in each ... with a value or one of the lambda's names:\n"
            f'    gridrl.check_code({wrapper}, "{algorithm}")\n'
            "The lambda may also take P, nS, nA, gamma, theta, policy, alpha, epsilon or episodes."
        )


def _parameters_of(function: Callable[..., object]) -> dict[str, inspect.Parameter]:
    if inspect.isclass(function):
        raise GridRLError(
            f"{function.__name__} is a class. Give a function that takes env, makes an agent, "
            "trains it and returns it."
        )
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise GridRLError(
            f"{quote(function)} is not a function. Give the function itself, without calling it."
        ) from None
    collectors = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return {each.name: each for each in parameters if each.kind not in collectors}


def _no_decay(default: object) -> object:
    """A default near 1 is a factor, and a default near 0 is an amount to subtract."""
    if isinstance(default, bool):
        return False
    if isinstance(default, int | float):
        if default > 1:  # a number of episodes or steps
            return default
        return 1.0 if default >= 0.5 else 0.0
    return 1.0 if default is inspect.Parameter.empty else default
