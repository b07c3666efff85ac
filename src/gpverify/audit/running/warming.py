"""A worker that loads the reader before it is asked to, while its parent is still starting."""

from gpverify.audit.running.serving import serve


def warm_and_serve() -> None:
    def warm() -> None:
        from gpverify.audit.running import calls

        calls.read_document()

    serve(warm)
