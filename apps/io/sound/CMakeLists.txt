target_sources(gpudsp_files PRIVATE
    auxi.cc
    sound_recorder.cc
    sound_recording.cc
    wav_extent.cc)
