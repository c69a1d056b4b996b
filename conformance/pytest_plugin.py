"""The pytest plug-in that runs the conformance cases in an author's own suite."""
