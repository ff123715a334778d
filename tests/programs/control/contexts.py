import contextvars

variables = [contextvars.ContextVar(str(number)) for number in range(500)]
tokens = [variable.set(number) for number, variable in enumerate(variables)]
snapshot = contextvars.copy_context()
for token in tokens[::2]:
    token.var.reset(token)
print(len(snapshot), sum(snapshot.values()), len(contextvars.copy_context()))
print(variables[0].get("unset"), snapshot.run(variables[0].get), snapshot == snapshot.copy())

with variables[1].set("inner") as token:
    print(variables[1].get(), token.old_value, tokens[1].old_value)
print(variables[1].get())

for action in (
    variables[0].get,
    lambda: variables[0].reset(tokens[0]),
    lambda: variables[0].reset(tokens[1]),
    lambda: snapshot.run(variables[1].reset, tokens[1]),
    lambda: snapshot.run(snapshot.run, print),
    lambda: snapshot["name"],
):
    try:
        action()
    except Exception as error:
        print(type(error).__name__)
