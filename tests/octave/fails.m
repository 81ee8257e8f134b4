## Assert that calling ACTION raises an error with this identifier, whose message holds TEXT.

function fails (action, identifier, text)
  try
    action ();
  catch failure
    assert (! isempty (strfind (failure.message, text)), "no '%s' in: %s", text, failure.message);
    assert (failure.identifier, identifier);
    return;
  end_try_catch
  error ("expected the error %s", identifier);
endfunction
