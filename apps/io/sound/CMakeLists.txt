target_sources(gpudsp_files PRIVATE sound_recorder.cc sound_recording.cc)
