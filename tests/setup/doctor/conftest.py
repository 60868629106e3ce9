from tests.support.examined import own_patient, patient, sound_home  # noqa: F401
