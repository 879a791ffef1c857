package faultline;

import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MavenExecutionRequest;

/** Adds -U to a run that must refresh, and learns the project's modules. */
@Named("faultline")
@Singleton
final class SessionHook extends AbstractEventSpy {
  @Inject private Step step;

  @Override
  public void onEvent(Object event) {
    if (event instanceof MavenExecutionRequest && System.getenv("FAULTLINE_REFRESH") != null) {
      ((MavenExecutionRequest) event).setUpdateSnapshots(true);
    }
    if (event instanceof ExecutionEvent && ((ExecutionEvent) event).getType() == ExecutionEvent.Type.SessionStarted) {
      step.setModules(((ExecutionEvent) event).getSession().getAllProjects());
    }
  }
}
