from referee.net.connections import Connection


def test_a_connection_misses_inspections_only_while_it_talks_and_never_many_in_a_row():
    connection, excused = Connection(None), []
    for size in (10, 10, 10, 10, 10, 0, 0):
        connection.heard += size
        excused.append(connection.is_excused())
    assert excused == [True, True, True, False, True, False, False]
