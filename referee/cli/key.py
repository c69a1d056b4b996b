from referee.cli.common import KeyFile


def key(key_file: KeyFile = None) -> None:
    """Print the verifier key, making the key if there is none."""
    from referee.records.keys import default_key_file, load_key

    print(load_key(key_file or default_key_file()).verifier)
